// Brings the site's newer version of a lesson in round the student's own copy.
import { SITE, isOwn, newAside, published, store } from "./files.js";

const PROGRAM = `
import json
from tabletop.lesson.corrections import correct
lambda theirs, ours, kept: json.dumps(correct(json.loads(theirs), json.loads(ours), kept))
`;

// Gives the lines to tell the student, if anything has changed.
export async function correct(contents, context, inform) {
  await context.ready;
  const { model, path } = context;
  const ours = model.cells && (await isOwn(contents, path)) && (await published(path));
  const given = ours?.metadata?.boneyard?.given;
  if (!given || given === model.getMetadata("boneyard")?.given) return;
  inform(`Bringing ${path} up to date …`);
  // A Python apart from the lesson's, which may be busy, or not started.
  const { loadPyodide } = await import(`${SITE}static/pyodide/pyodide.mjs`);
  const merge = (await loadPyodide({ packages: ["tabletop"] })).runPython(PROGRAM);
  const kept = `${await newAside(contents)}/${path}`;
  const merged = () => JSON.parse(merge(model.toString(), JSON.stringify(ours), kept));
  if (context.isDisposed) return;
  const [, changes] = merged();
  if (changes.length) await store(contents, kept, new TextEncoder().encode(model.toString()));
  if (context.isDisposed) return;
  // Again, for whatever was typed while that was being stored.
  const [notebook] = merged();
  if (changes.length) model.fromJSON(notebook);
  else model.setMetadata("boneyard", notebook.metadata.boneyard);
  model.sharedModel.clearUndoHistory();
  await context.save();
  if (!changes.length) return;
  return [...changes, `Your answers and your own cells are kept. Your old copy is ${kept}`];
}
