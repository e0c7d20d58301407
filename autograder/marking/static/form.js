// The mark that is being given: ticks or a number, and a comment.

import { $, make, number, numberIn } from "./common.js";

export const COMMENT_KEYS = [..."qwerty"];
let question = { rubric: [] };
let ticked = null; // The ids of the ticked points, or null if the mark is a number or not yet given.
let comments = [];

const paragraphs = () => $("comment").value.split("\n\n").map((each) => each.trim()).filter(Boolean);
const allIds = () => question.rubric.map((point) => point.id);

export const hasRubric = () => question.rubric.length > 0;

// To where the next key is wanted. A number that is typed then replaces the one that is there.
export function focus() {
  if (hasRubric() || $("form").disabled) return $("stage").focus();
  $("score").focus();
  $("score").select();
}

export function setQuestion(view) {
  if (view.key !== question.key) comments = [];
  question = view;
  $("points").replaceChildren(...view.rubric.map(pointRow));
  $("none").hidden = !hasRubric() || view.deducts;
  $("edit-rubric").textContent = hasRubric() ? "Edit" : "Add one";
  $("out-of").textContent = `out of ${number(view.outOf)}`;
  if (ticked) tick(ticked.every((id) => allIds().includes(id)) ? ticked : null);
}

function pointRow(point, index) {
  return make(
    "label",
    { className: `point ${point.worth < 0 ? "costs" : ""}` },
    make("input", { type: "checkbox", onchange: () => toggle(index) }),
    make("kbd", { hidden: index > 8 }, String(index + 1)),
    make("span", { innerHTML: point.html }),
    make("b", {}, `${point.worth > 0 ? "+" : ""}${number(point.worth)}`),
  );
}

export function show(mark) {
  const follows = hasRubric() && mark?.ticked?.every((id) => allIds().includes(id));
  tick(follows ? mark.ticked : null);
  if (!follows && mark && mark.score !== null) $("score").value = number(mark.score);
  $("comment").value = mark?.comment ?? "";
  $("form").disabled = !mark;
  drawComments();
  focus();
}

export function toggle(index) {
  const id = allIds()[index];
  if (id === undefined) return;
  const now = allIds().filter((each) => (each === id) !== Boolean(ticked?.includes(each)));
  // Taking the last tick away is not a way to give 0 by accident.
  tick(now.length ? now : null);
}

export function giveAll() {
  tick(hasRubric() ? question.rubric.filter((point) => point.worth > 0).map((point) => point.id) : null);
  // A rubric's points may add up to less than the question is worth.
  if (ticked && scoreOfTicks() >= question.outOf) return;
  tick(null);
  $("score").value = number(question.outOf);
}

export const giveNone = () => tick([]);

function tick(ids) {
  ticked = ids;
  drawTicks();
  $("score").value = ticked ? number(scoreOfTicks()) : "";
}

function drawTicks() {
  $("points").querySelectorAll("input").forEach((box, index) => {
    box.checked = Boolean(ticked?.includes(allIds()[index]));
  });
}

// Only for show: the server works out what ticks are worth.
function scoreOfTicks() {
  const points = question.rubric.filter((point) => ticked.includes(point.id));
  const total = points.reduce((sum, point) => sum + point.worth, question.deducts ? question.outOf : 0);
  return Math.max(0, Math.min(question.outOf, total));
}

// What is in the form now, whether or not it is a whole mark.
export const draft = () => ({ score: numberIn($("score").value), ticked, comment: $("comment").value.trim() });

// It throws an error that says what is missing.
export function read() {
  const comment = $("comment").value.trim();
  if (ticked) return { score: scoreOfTicks(), ticked, comment };
  if (hasRubric() && !$("score").value) throw new Error("Tick a point first. A gives full marks, and 0 no points.");
  const score = numberIn($("score").value);
  if (score === null || score < 0 || score > question.outOf) {
    throw new Error(`Type a mark from 0 to ${number(question.outOf)}.`);
  }
  return { score, ticked: null, comment };
}

// New ones go last, so that a comment keeps its key.
export function offerComments(more = paragraphs()) {
  const known = comments.length;
  comments = [...new Set([...comments, ...more])];
  if (comments.length !== known || !known) drawComments();
}

// Add a comment, or take it away. It replaces the words that were typed to find it.
export function useComment(index) {
  const comment = comments[index];
  if (!comment) return;
  const written = paragraphs();
  if (sought() && matches(comment)) written.pop();
  const now = written.includes(comment) ? written.filter((each) => each !== comment) : [...written, comment];
  $("comment").value = now.join("\n\n");
  drawComments();
  focus();
}

const sought = () => (comments.includes(paragraphs().at(-1)) ? "" : (paragraphs().at(-1) ?? ""));
const matches = (comment) => comment.toLowerCase().includes(sought().toLowerCase());

function drawComments() {
  const [written, narrowed] = [paragraphs(), comments.filter(matches)];
  const offered = narrowed.length ? narrowed : comments;
  $("comments").replaceChildren(
    ...offered.slice(0, 30).map((comment) => {
      const index = comments.indexOf(comment);
      const key = COMMENT_KEYS[index] && make("kbd", {}, COMMENT_KEYS[index].toUpperCase());
      const ariaPressed = String(written.includes(comment));
      return make("button", { ariaPressed, onclick: () => useComment(index) }, key, make("span", {}, comment));
    }),
  );
}

$("comment").oninput = drawComments;
$("score").oninput = () => {
  ticked = null;
  drawTicks();
};
