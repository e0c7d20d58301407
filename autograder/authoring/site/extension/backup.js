// Takes a student's files out of the browser's storage, and puts them back.
import * as files from "./files.js";
import { readZip, writeZip } from "./zip.js";

// A part of a path that is hidden, empty, or not the student's own.
const NOT_WORK = /^(\..*|__MACOSX|__pycache__|tabletop|)$/;
// Where pack() puts the lessons of other assignments.
const EARLIER = /(^|\/)earlier\//;

export async function download(contents, path) {
  const bytes = await files.ownFile(contents, path);
  if (!bytes) throw new Error(`${path} was not found.`);
  offer(new Blob([bytes]), path.split("/").pop());
}

export async function downloadAll(contents) {
  const work = new Map();
  for await (const path of files.filesUnder(contents, "")) {
    const bytes = await files.ownFile(contents, path);
    if (bytes) work.set(path, bytes);
  }
  if (!work.size) throw new Error("You have not changed anything in this browser yet.");
  offer(writeZip(work), `boneyard-work-${files.stamp()}.zip`);
}

// From "Download all my work", a hand-in or one notebook, under any name. Gives what to say.
export async function restore(contents, file) {
  const work = await workIn(file);
  const lessons = await lessonsOnSite(contents);
  const aside = await files.newAside(contents);
  const restored = [];
  let note = "";
  for (const [name, path] of placesFor(work, lessons)) {
    const old = await files.ownFile(contents, path);
    // A hand-in only borrowed this, so what is here is likely to be newer.
    if (old && EARLIER.test(name) && name !== path) continue;
    if (old && files.base64(old) !== files.base64(work.get(name))) {
      await files.store(contents, `${aside}/${path}`, old);
      note = ` What was here before is kept in the folder ${aside}.`;
    }
    await files.store(contents, path, work.get(name));
    restored.push(path);
  }
  if (!restored.length) return "You have work on those lessons here, so nothing was changed.";
  const isOnSite = restored.some((path) => lessons.has(path));
  const lead = isOnSite ? "Restored" : "No lesson of this site was changed. The file list now has";
  return `${lead} ${restored.join(", ")}.${note}`;
}

async function workIn(file) {
  const work = new Map();
  try {
    const bytes = new Uint8Array(await file.arrayBuffer());
    const name = file.name.replace(/(\.ipynb.*|)$/, ".ipynb");
    const all = String.fromCharCode(bytes[0]) === "{" ? [[name, bytes]] : await readZip(file);
    for (const [name, bytes] of all) {
      const parts = name.split(/[/\\]/);
      if (parts.some((part) => NOT_WORK.test(part))) continue;
      if (name.endsWith(".ipynb")) files.notebookIn(bytes).cells.map(files.textOf);
      work.set(parts.join("/"), bytes);
    }
  } catch {
    work.clear();
  }
  if (!work.size) {
    throw new Error(
      `${file.name} is damaged or holds no work, so nothing was changed. ` +
        'Choose a zip that "Download all my work" or pack() made.',
    );
  }
  return work;
}

async function lessonsOnSite(contents) {
  const lessons = new Map();
  for await (const path of files.filesUnder(contents, "")) {
    const isLesson = /^[^/]+\/[^/]+\.ipynb$/.test(path);
    const notebook = isLesson && (await files.published(path));
    if (notebook?.cells) lessons.set(path, notebook);
  }
  return lessons;
}

// Where each file belongs. A lesson is known by its cells, and what is beside it goes with it.
function placesFor(work, lessons) {
  const assignments = new Set([...lessons.keys()].map(files.parentOf));
  const places = new Map([...work.keys()].map((name) => [name, name]));
  const stays = (parts) => assignments.has(parts[0]) || parts.includes(files.REPLACED);
  // A backup has the site's own layout.
  if ([...work.keys()].some((name) => lessons.has(name))) return places;
  const claims = [...work]
    .filter(([name]) => name.endsWith(".ipynb") && !stays(name.split("/")))
    .flatMap(([name, bytes]) => {
      const theirs = files.notebookIn(bytes);
      return [...lessons].map(([path, ours]) => [likeness(name, theirs, path, ours), name, path]);
    });
  const [found, homes, seen] = [new Map(), new Map(), new Set()];
  for (const [score, name, path] of claims.sort(([a], [b]) => b - a)) {
    if (!score || seen.has(name)) continue;
    seen.add(name);
    if (![...found.values()].includes(path)) found.set(name, path);
    const folder = name.replace(/[^/]*$/, "");
    if (!homes.has(folder)) homes.set(folder, files.parentOf(path));
  }
  const deepestFirst = [...homes.keys()].sort((a, b) => b.length - a.length);
  for (const name of work.keys()) {
    const folder = deepestFirst.find((each) => name.startsWith(each));
    let path = folder === undefined ? name : `${homes.get(folder)}/${name.slice(folder.length)}`;
    if ([...found.values()].includes(path)) path = path.replace(/\.ipynb$/, " (copy).ipynb");
    places.set(name, found.get(name) ?? path);
  }
  return places;
}

// 0 unless it is a copy of this lesson. No sign is enough alone: any notebook may have a `q1`.
function likeness(name, theirs, path, ours) {
  const answers = ({ cells }) => cells.map((c) => c.metadata?.nbgrader).filter((n) => n?.solution);
  const asked = new Set(answers(ours).map((each) => each.grade_id));
  const texts = new Set(ours.cells.map(files.textOf));
  const share = theirs.cells.filter((cell) => texts.has(files.textOf(cell))).length / texts.size;
  const signs = [
    answers(theirs).some((each) => asked.has(each.grade_id)),
    share > 0.5,
    name.split("/").pop() === path.split("/").pop(),
    theirs.metadata?.boneyard?.assignment === files.parentOf(path),
  ].filter(Boolean).length;
  return signs < 2 ? 0 : signs + share / 2;
}

function offer(blob, name) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
}
