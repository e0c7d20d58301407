// Draws the page. The HTML that the server sends has been through its sanitiser.

import { $, button, call, counted, make, number } from "./common.js";
import * as form from "./form.js";
import * as outbox from "./outbox.js";

export const showing = { names: false, work: false };
const drawn = new Map();
const drafts = new Map(); // What was in the form, unsaved, when the marker left an answer.
const draftKey = (card) => `${card.fingerprint} ${card.students[0]}`;
const asShown = (card) => (card.stage === "waiting" && card.twin ? card.twin : card.mark);

// Drawing again what has not changed would take the focus away, and be read aloud again.
function whenChanged(part, value, draw) {
  if (drawn.get(part) !== (value = JSON.stringify(value))) draw();
  drawn.set(part, value);
}

export function say(text, isProblem = false) {
  $("say").textContent = text;
  $("say").classList.toggle("problem", isProblem);
}

export function whose(card) {
  if (showing.names) return card.names.join(", ");
  return card.students.length > 1 ? `${card.students.length} identical answers` : "One student";
}

export function drawQuestion({ question, questions, comments, outdated }, choose) {
  whenChanged("question", question, () => {
    $("prompt").innerHTML = question.prompt;
    $("prompt-part").hidden = !question.prompt;
    $("model-title").textContent = question.isTask ? "Task" : "Model answer";
    $("model").innerHTML = question.model;
    form.setQuestion(question);
  });
  form.offerComments(comments);
  const notes = [
    question.fault && `The rubric cannot be read. ${question.fault}`,
    !question.fault && !question.rubric.length && "This question has no rubric, so type a mark.",
    outdated && `${counted(outdated, "mark")} came from a point that is gone. Press L to find them.`,
  ];
  $("rubric-note").textContent = notes.filter(Boolean).join(" ");
  $("rubric-note").hidden = !$("rubric-note").textContent;
  whenChanged("tabs", [question.key, questions], () => {
    const focused = [...$("questions").children].indexOf(document.activeElement);
    $("questions").replaceChildren(...questions.map((each) => tab(each, each.key === question.key, choose)));
    $("questions").children[focused]?.focus();
    const { waiting, marked, blank } = questions.find((each) => each.key === question.key);
    const untouched = blank ? `, ${blank} left blank and given 0` : "";
    $("progress").textContent = `${marked} of ${marked + waiting} marked${untouched}`;
  });
}

function tab({ key, lesson, cell, waiting, marked }, isCurrent, choose) {
  return make(
    "button",
    { onclick: () => choose(key), ariaCurrent: String(isCurrent), title: `In ${lesson}` },
    make("span", {}, cell),
    make("small", {}, waiting ? `${waiting} left` : "✓ done"),
    make("progress", { max: waiting + marked || 1, value: waiting ? marked : marked || 1, ariaHidden: "true" }),
  );
}

export function drawCard(run) {
  const { card } = run;
  [$("card").hidden, $("pause").hidden] = [!card, Boolean(card)];
  $("flag").ariaPressed = String(Boolean(card?.flaggedBy));
  $("show-names").ariaPressed = String(showing.names);
  $("show-work").ariaPressed = String(showing.work);
  if (card !== drawn.get("card")) {
    keepDraft(drawn.get("card"));
    drawn.set("card", card);
    $("answer").innerHTML = card?.html || "<p><em>There is nothing here. Press V to see all their work.</em></p>";
    $("stage").scrollTop = 0;
    form.show(card && (drafts.get(draftKey(card)) ?? asShown(card)));
  }
  if (!card) return;
  $("who").textContent = showing.names || card.students.length > 1 ? whose(card) : "The student's answer";
  const badges = [
    card.stage === "marked" && `Marked by ${card.marker || "someone in Formgrader"}`,
    card.stage === "blank" && "Left blank, and given 0",
    card.stage === "waiting" && card.twin && "An identical answer has this mark",
    card.stage === "waiting" && card.lost && "Another marker may have this one",
    drafts.has(draftKey(card)) && "Your changes to this one are not saved yet",
    card.stage === "waiting" && card.earlier,
    card.flaggedBy && `Flagged by ${card.flaggedBy}`,
  ];
  $("about").replaceChildren(...badges.filter(Boolean).map((text) => make("span", { className: "badge" }, text)));
  $("work-part").hidden = !showing.work;
  if (showing.work) whenChanged("work", [run.key, card.students[0], card.fingerprint], () => drawWork(run, card));
}

function keepDraft(card) {
  if (!card) return;
  const [draft, mark] = [form.draft(), asShown(card)];
  const said = ({ score, ticked, comment }) => JSON.stringify([ticked ?? score, comment.trim()]);
  if (said(draft) === said(mark)) drafts.delete(draftKey(card));
  else drafts.set(draftKey(card), draft);
}

async function drawWork(run, card) {
  $("work").replaceChildren();
  const asked = { question: run.key, student: card.students[0], fingerprint: card.fingerprint };
  const { html, message } = await call("work", asked).catch((error) => error);
  if (!html) drawn.delete("work");
  if (run.card !== card) return drawn.delete("work");
  const several = card.students.length > 1 ? "This is the work of the first of these students." : "";
  $("work").replaceChildren(make("p", { className: "hint" }, message ?? several), make("div", { innerHTML: html ?? "" }));
}

// What is left, for when this marker has no answer to look at. Each row has words, and an action.
export function drawPause(title, rows) {
  whenChanged("pause", [title, rows], () => {
    const lines = rows.map(([words, label, act]) => make("p", {}, words, " ", label && button(label, act)));
    $("pause").replaceChildren(make("h2", {}, title), ...lines);
  });
}

export function drawSaving(trouble, look) {
  const [unsent, refused] = [outbox.unsent().length, outbox.refused()];
  $("saving").textContent = (unsent && (trouble ? "Not saved" : "Saving…")) || (refused.length ? "" : "✓ All saved");
  const kept = unsent ? `${counted(unsent, "change")} not saved yet, and kept in this browser. ` : "";
  const warning = trouble && `${kept}${trouble} This page keeps trying.`;
  whenChanged("trouble", warning, () => Object.assign($("trouble"), { hidden: !warning, textContent: warning }));
  whenChanged("refused", refused, () => {
    $("refused").hidden = !refused.length;
    $("refused").replaceChildren(...refused.map((entry) => refusal(entry, look, () => drawSaving(trouble, look))));
  });
}

function refusal(entry, look, redraw) {
  const { change, excerpt, question, refusals } = entry;
  const mark = change.after?.score ?? null;
  const what = mark === null ? "Your change" : `Your mark of ${number(mark)}`;
  const comment = change.after?.comment ? `, with the comment “${change.after.comment}”,` : "";
  const some = change.students.length > 1 ? ` for ${refusals.length} of its ${change.students.length} students` : "";
  return make(
    "p",
    {},
    `${what}${comment} on “${excerpt.slice(0, 60)}” was not saved${some}. ${refusals[0].why} `,
    button("Look at it", () => look(question, refusals[0].student)),
    " ",
    button("Dismiss", () => {
      outbox.forget(entry);
      redraw();
      form.focus();
    }),
  );
}
