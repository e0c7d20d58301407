// The student's files in the browser's storage, and the site's own that lie under them.
export const SITE = new URL("../../", import.meta.url).href;
// Whatever is about to be replaced is first copied into this folder.
export const REPLACED = "replaced";

export async function* filesUnder(contents, folder) {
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

export async function ownFile(contents, path) {
  if (!(await isOwn(contents, path))) return null;
  const address = await contents.getDownloadUrl(path);
  const bytes = new Uint8Array(await (await fetch(address)).arrayBuffer());
  URL.revokeObjectURL(address);
  return bytes;
}

// The notebook as the site has it now, if it has one there.
export async function published(path) {
  const address = `${SITE}files/${path.split("/").map(encodeURIComponent).join("/")}`;
  return fetch(address).then((reply) => reply.json()).catch(() => null);
}

export async function store(contents, path, bytes) {
  await makeFolder(contents, parentOf(path));
  const model = path.endsWith(".ipynb")
    ? { type: "notebook", format: "json", content: notebookIn(bytes) }
    : { type: "file", format: "base64", content: base64(bytes) };
  await contents.save(path, model);
}

// A folder for old copies that holds none yet.
export async function newAside(contents) {
  for (let tries = 0; ; tries += 1) {
    const folder = `${REPLACED}/${stamp()}${tries ? `-${tries}` : ""}`;
    if (!(await exists(contents, folder))) return folder;
  }
}

async function makeFolder(contents, path) {
  if (!path || (await exists(contents, path))) return;
  await makeFolder(contents, parentOf(path));
  const made = await contents.newUntitled({ path: parentOf(path), type: "directory" });
  await contents.rename(made.path, path);
}

const exists = (contents, path) => contents.get(path, { content: false }).catch(() => null);
export const notebookIn = (bytes) => JSON.parse(new TextDecoder().decode(bytes));
export const parentOf = (path) => path.split("/").slice(0, -1).join("/");
export const textOf = (cell) => [cell.source].flat().join("");
export const base64 = (bytes) => btoa(Array.from(bytes, (n) => String.fromCharCode(n)).join(""));

// The local time, as 2026-11-05-140312.
export function stamp() {
  const local = new Date(Date.now() - new Date().getTimezoneOffset() * 60_000);
  return local.toISOString().slice(0, 19).replace("T", "-").replaceAll(":", "");
}
