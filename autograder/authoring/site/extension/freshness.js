// Many web servers let a browser keep a file for days. A new assignment must show at once.
import { SITE } from "./files.js";

const CHANGING = ["api/contents/", "files/"].map((folder) => SITE + folder);
// These are read elsewhere, from the browser's cache, which asking for them brings up to date.
const SETTINGS = ["jupyter-lite.json", "static/pyodide/pyodide-lock.json"];

export function alwaysAskForNews() {
  const plainFetch = window.fetch.bind(window);
  const ask = { cache: "no-cache" };
  window.fetch = (wanted, options) => {
    const changes = CHANGING.some((folder) => String(wanted).startsWith(folder));
    return plainFetch(wanted, changes ? { ...options, ...ask } : options);
  };
  for (const file of SETTINGS) plainFetch(SITE + file, ask).then((reply) => reply.blob(), () => {});
}
