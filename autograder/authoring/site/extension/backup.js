// Takes a student's files out of the browser's storage, and puts them back.
import { readZip, writeZip } from "./zip.js";

// Restoring moves a file here before it replaces it.
const REPLACED = "replaced";
// A part of a path that is hidden, empty, or not the student's own.
const NOT_WORK = /^(\..*|__MACOSX|__pycache__|tabletop|)$/;

export async function download(contents, path) {
  const bytes = await ownFile(contents, path);
  if (!bytes) throw new Error(`${path} was not found.`);
  offer(new Blob([bytes]), path.split("/").pop());
}

export async function downloadAll(contents) {
  const files = new Map();
  for await (const path of filesUnder(contents, "")) {
    const bytes = await ownFile(contents, path);
    if (bytes) files.set(path, bytes);
  }
  if (!files.size) throw new Error("You have not changed anything in this browser yet.");
  offer(writeZip(files), `boneyard-work-${stamp()}.zip`);
  navigator.storage?.persist?.();
}

// From "Download all my work", or from a hand-in.
export async function restore(contents, file) {
  const files = await workIn(file);
  const aside = `${REPLACED}/${stamp()}`;
  let kept = 0;
  for (const [path, bytes] of files) {
    const old = await ownFile(contents, path);
    if (old && base64(old) !== base64(bytes)) {
      await store(contents, `${aside}/${path}`, old);
      kept += 1;
    }
    await store(contents, path, bytes);
  }
  const restored = [...files.keys()];
  const note = kept ? ` What was here before is kept in the folder ${aside}.` : "";
  return { restored, text: `Restored ${restored.join(", ")}.${note}` };
}

async function workIn(file) {
  const files = new Map();
  const assignment = file.name.match(/^(.+)-hand-in\b/)?.[1];
  try {
    for (const [name, bytes] of await readZip(file)) {
      const parts = name.split(/[/\\]/);
      if (parts.some((part) => NOT_WORK.test(part))) continue;
      if (assignment && parts[0] === "earlier") continue;
      if (name.endsWith(".ipynb")) notebookIn(bytes);
      files.set([...(assignment ? [assignment] : []), ...parts].join("/"), bytes);
    }
  } catch {
    files.clear();
  }
  if (!files.size) {
    throw new Error(
      `${file.name} is damaged or holds no work, so nothing was changed. ` +
        'Choose a zip that "Download all my work" or pack() made.',
    );
  }
  return files;
}

async function* filesUnder(contents, folder) {
  for (const { path, type } of (await contents.get(folder, { content: true })).content) {
    if (type === "directory") yield* filesUnder(contents, path);
    else yield path;
  }
}

// Has the student saved this file? The site's own files have ordinary addresses.
export async function isOwn(contents, path) {
  const address = await contents.getDownloadUrl(path);
  URL.revokeObjectURL(address);
  return address.startsWith("blob:");
}

async function ownFile(contents, path) {
  if (!(await isOwn(contents, path))) return null;
  const address = await contents.getDownloadUrl(path);
  const bytes = new Uint8Array(await (await fetch(address)).arrayBuffer());
  URL.revokeObjectURL(address);
  return bytes;
}

async function store(contents, path, bytes) {
  await makeFolder(contents, parentOf(path));
  await contents.save(path, modelOf(path, bytes));
}

function modelOf(path, bytes) {
  return path.endsWith(".ipynb")
    ? { type: "notebook", format: "json", content: notebookIn(bytes) }
    : { type: "file", format: "base64", content: base64(bytes) };
}

async function makeFolder(contents, path) {
  if (!path || (await contents.get(path, { content: false }).catch(() => null))) return;
  await makeFolder(contents, parentOf(path));
  const made = await contents.newUntitled({ path: parentOf(path), type: "directory" });
  await contents.rename(made.path, path);
}

function offer(blob, name) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

const notebookIn = (bytes) => JSON.parse(new TextDecoder().decode(bytes));
const parentOf = (path) => path.split("/").slice(0, -1).join("/");
const base64 = (bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));

// The local time, as 2026-11-05-140312.
function stamp() {
  const local = new Date(Date.now() - new Date().getTimezoneOffset() * 60_000);
  return local.toISOString().slice(0, 19).replace("T", "-").replaceAll(":", "");
}
