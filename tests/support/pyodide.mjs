// Runs Python in a site's own Pyodide: node pyodide.mjs RUNTIME CODE FOLDER...
import { pathToFileURL } from "node:url";

const [runtime, code, ...folders] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(`${runtime}/pyodide.mjs`));
const pyodide = await loadPyodide({ packages: ["ipython", "jinja2", "numpy"] });
for (const folder of folders) pyodide.mountNodeFS(folder, folder);
await pyodide.runPythonAsync(code);
