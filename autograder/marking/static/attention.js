// The queue of students whose marks are held back.

import { $, button, call, make, settings } from "./common.js";
import { showing } from "./screen.js";

export function showAttention() {
  $("attention").showModal();
  return loadAttention();
}

export async function loadAttention(accept = "") {
  $("attention-note").textContent = "Reading the hand-ins…";
  const { held, message } = await call("attention", { accept }).catch((error) => error);
  if (!held) return void ($("attention-note").textContent = message);
  Object.assign($("held-count"), { textContent: held.length, hidden: !held.length });
  const repair = make("code", {}, `boneyard grade ${settings.assignment} FILE --student ID`);
  $("attention-note").replaceChildren(
    ...(held.length ? ["These students get no mark until you act. To take in a better file, run ", repair, "."] : ["Nobody needs attention."]),
  );
  $("held").replaceChildren(...held.map(entry));
}

function entry({ student, id, name, reasons, files, soFar }) {
  const link = (file) => make("a", { href: `file?${new URLSearchParams({ student, name: file })}`, download: "" }, file);
  const accept = () => confirm(`Let ${soFar} stand for ${id}? They will read the reason.`) && loadAttention(student);
  return make(
    "li",
    {},
    make("h3", {}, showing.names && name ? `${name} (${id})` : id),
    ...reasons.map((innerHTML) => make("p", { innerHTML })),
    make("p", { className: "row" }, ...files.map(link)),
    soFar && button(`Let the marks stand (${soFar} so far)`, accept),
  );
}
