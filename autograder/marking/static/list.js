// The list of all answers to a question, for looking over the marks and finding one again.

import { $, button, counted, make, marker, number } from "./common.js";
import { whose } from "./screen.js";

const ROWS = 300;
let [answers, filters, open] = [[], {}, null];

export function showList(question, all, filter, onOpen) {
  [answers, open] = [all, onOpen];
  const points = question.rubric.map(({ words }) => [`With “${words}”`, (each) => each.mark.ticked?.includes(words)]);
  filters = {
    All: () => true,
    Waiting: (each) => each.stage === "waiting",
    Flagged: (each) => each.flaggedBy,
    Marked: (each) => each.stage === "marked",
    "Marked by me": (each) => each.marker === marker.name,
    "Left blank": (each) => each.stage === "blank",
    "With a point that is gone": (each) => each.isOutdated,
    ...Object.fromEntries(points),
  };
  const chosen = filter ?? $("list-filter").value;
  $("list-filter").replaceChildren(...Object.keys(filters).map((name) => new Option(name, name, false, name === chosen)));
  draw();
  $("list").showModal();
  $("list-filter").focus();
}

function draw() {
  const words = $("list-search").value.trim().toLowerCase();
  const has = (each) => [each.excerpt, each.mark.comment, ...each.names].join("\n").toLowerCase().includes(words);
  const found = answers.filter(filters[$("list-filter").value]).filter(has);
  $("list-count").textContent = counted(found.length, "answer") + (found.length > ROWS ? `; the first ${ROWS} are shown` : "");
  $("list-rows").replaceChildren(...found.slice(0, ROWS).map(row));
}

function row(answer) {
  const { mark, stage } = answer;
  // The list stays until the answer is there, so that no key lands on the one before.
  const choose = async () => {
    await open(answer.students[0], answer.fingerprint);
    $("list").close();
  };
  const when = answer.when && new Date(answer.when).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const cells = [
    [button(answer.excerpt || "(nothing)", choose, "link"), mark.comment && make("small", {}, mark.comment)],
    [whose(answer)],
    [stage === "marked" ? number(mark.score) : stage, answer.flaggedBy && make("small", {}, `Flagged by ${answer.flaggedBy}`)],
    [stage === "marked" && (answer.marker || "Formgrader"), when && make("small", {}, when)],
  ];
  return make("tr", {}, ...cells.map((children) => make("td", {}, ...children)));
}

$("list-filter").onchange = $("list-search").oninput = draw;
