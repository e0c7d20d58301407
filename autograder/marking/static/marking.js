// The marking page: what each key does, and the loop that keeps the page and the server in step.

import { loadAttention, showAttention } from "./attention.js";
import { $, call, counted, marker, number, settings, shelf } from "./common.js";
import * as form from "./form.js";
import { listen } from "./keys.js";
import { showList } from "./list.js";
import * as outbox from "./outbox.js";
import { editRubric } from "./rubric.js";
import { Run } from "./run.js";
import * as screen from "./screen.js";

const [SECONDS_BETWEEN_DEALS, SECONDS_BETWEEN_TRIES] = [4, 1.5];
const page = [...crypto.getRandomValues(new Uint32Array(2))].join("-");
let run = new Run(localStorage.getItem(`${shelf}question`) ?? "");
let dealt = null; // The server's last word on this run.
let trouble = "";
let lastKey = Date.now();
let changes = 0; // Counts what the marker has done that the server must hear of.
let heard = -1;
let wake = () => {};

function changed() {
  changes += 1;
  wake();
}

async function keepInStep() {
  for (;;) {
    const [sent, failures] = [changes, []];
    await outbox.send().catch((error) => failures.push(error.message));
    await deal().catch((error) => failures.push(error.message));
    [trouble, heard] = [failures[0] ?? "", sent];
    draw();
    if (sent === changes || trouble) {
      const seconds = trouble ? SECONDS_BETWEEN_TRIES : SECONDS_BETWEEN_DEALS;
      await new Promise((done) => setTimeout((wake = done), 1000 * seconds));
    }
  }
}

async function deal() {
  const [dealing, asked] = [run, run.asking()];
  const idle = (Date.now() - lastKey) / 1000;
  const answer = await call("deal", { ...asked, page, marker: marker.name, idle_seconds: idle });
  if (dealing !== run) return;
  dealt = answer;
  if (!dealt.question) return;
  run.receive(asked, dealt);
  screen.drawQuestion(dealt, choose);
  localStorage.setItem(`${shelf}question`, run.key);
  if (dealt.rescored) screen.say(`The rubric has changed, and ${counted(dealt.rescored, "mark")} with it.`);
}

function draw() {
  screen.drawCard(run);
  screen.drawSaving(trouble, look);
  if (run.card) return;
  if (dealt && !dealt.question) screen.drawPause("This assignment has nothing to mark by hand", []);
  else if (!dealt || heard !== changes || trouble) screen.drawPause(trouble ? "Waiting for the server" : "Reading the answers…", []);
  else screen.drawPause(...whatIsLeft());
}

function whatIsLeft() {
  const { questions, others, inSheets, flagged } = dealt;
  const { waiting, marked, blank } = questions.find((each) => each.key === run.key);
  const next = questions.find((each) => each.waiting && each.key !== run.key);
  const takeOver = ["Take some over", () => act("takeOver")];
  const rows = [
    run.skipped.size && waiting && [`You skipped ${counted(run.skipped.size, "answer")}.`, "See them again", () => act("unskip")],
    ...Object.entries(others).map(([name, count]) => [`${name} has ${counted(count, "answer")} open.`, ...takeOver]),
    ...Object.entries(inSheets).map(([name, count]) => [`${name} has ${counted(count, "answer")} in a sheet.`, ...takeOver]),
    flagged && [`${counted(flagged, "answer")} flagged.`, "List them", () => act("list", "Flagged")],
    next && [`${next.cell} has ${next.waiting} left.`, "Go to it", () => choose(next.key)],
    !next && !waiting && marked && [`Run “boneyard export ${settings.assignment}” for the marks and the feedback pages.`],
  ];
  if (!(waiting + marked + blank)) return [`There are no answers yet. Run “boneyard grade ${settings.assignment}” first`, []];
  return [waiting ? "There is nothing more for you here" : "✓ This question is marked", rows.filter(Boolean)];
}

function choose(key) {
  if (key === run.key) return form.focus();
  [run, dealt] = [new Run(key), null];
  screen.say("");
  changed();
  draw();
}

// The server's copy is read after this page's own marks have reached it.
async function fetched(name, asked) {
  await outbox.send().catch(() => {});
  return call(name, asked);
}

const look = (question, student, fingerprint) => act("look", question, student, fingerprint);

// These need an answer on screen.
const onCard = {
  save() {
    const mark = form.read();
    form.offerComments();
    run.give(mark);
    screen.say(`Last mark: ${number(mark.score)}. U undoes it.`);
    changed();
  },
  digit(digit) {
    if (!form.hasRubric()) Object.assign($("score"), { value: digit }).focus();
    else if (digit) form.toggle(digit - 1);
    else if (!run.question.deducts) form.giveNone();
  },
  all: form.giveAll,
  none: form.giveNone,
  useComment: form.useComment,
  typeMark: () => [$("score").focus(), $("score").select()],
  typeComment: () => $("comment").focus(),
  skip: () => [run.skip(), screen.say(""), changed()],
  flag: () => [run.flag(), changed()],
};

// These need a question.
const onQuestion = {
  async back() {
    if (run.at > 0) return void (run.at -= 1);
    const { answers } = await fetched("answers", { question: run.key });
    const seen = run.trail.flatMap((card) => card.students);
    const mine = answers.filter((each) => each.marker === marker.name && !seen.includes(each.students[0]));
    const last = mine.sort((one, other) => new Date(one.when) - new Date(other.when)).at(-1);
    if (!last) throw new Error("You have marked no earlier answer.");
    await anywhere.look(run.key, last.students[0], last.fingerprint, true);
  },
  undo() {
    if (!run.undoable.length) throw new Error("There is nothing to undo. B goes back to an earlier mark.");
    run.undo();
    screen.drawCard(run);
    form.show(run.card.mark);
    screen.say("That mark is undone.");
    changed();
  },
  async list(filter) {
    const { answers } = await fetched("answers", { question: run.key });
    showList(run.question, answers, filter, (student, fingerprint) => look(run.key, student, fingerprint));
  },
  editRubric() {
    editRubric(run.question, (rescored) => [screen.say(`The rubric is saved, and ${counted(rescored, "mark")} changed.`), changed()]);
  },
  unskip: () => [run.unskip(), changed(), form.focus()],
  takeOver: () => [(run.takeOver = true), changed(), form.focus()],
  previousQuestion: () => turn(-1),
  nextQuestion: () => turn(1),
};

const anywhere = {
  async look(question, student, fingerprint, atStart = false) {
    const view = await fetched("answer", { question, student, fingerprint });
    choose(question);
    if (!dealt) await deal();
    if (run.key === question) run.open(view, atStart);
    changed();
  },
  rename() {
    $("name-field").value = marker.name;
    $("name").showModal();
  },
  work: () => (screen.showing.work = !screen.showing.work),
  names: () => (screen.showing.names = !screen.showing.names),
  attention: showAttention,
  help: () => $("help").showModal(),
  leaveField: form.focus,
};

function turn(by) {
  const keys = dealt.questions.map((each) => each.key);
  choose(keys.at((keys.indexOf(run.key) + by) % keys.length));
}

async function act(name, ...given) {
  lastKey = Date.now();
  const action = anywhere[name] ?? (run.question && onQuestion[name]) ?? (run.card && onCard[name]);
  try {
    if ($("say").matches(".problem")) screen.say("");
    const outcome = action?.(...given);
    if (outcome instanceof Promise) await outcome;
  } catch (error) {
    screen.say(error.message, true);
    if (name === "save") form.focus();
  }
  draw();
}

async function start() {
  history.replaceState(null, "", location.pathname);
  $("name").querySelector("form").onsubmit = () => {
    $("marker").textContent = marker.name = $("name-field").value.trim();
  };
  while (!marker.name) {
    anywhere.rename();
    await new Promise((done) => ($("name").onclose = done));
  }
  Object.assign($("marker"), { textContent: marker.name, disabled: Boolean(settings.hubUser) });
  listen(act);
  addEventListener("beforeunload", (event) => outbox.unsent().length && event.preventDefault());
  // Leaving frees this page's answers for the other markers.
  addEventListener("pagehide", () => call("deal", { page, marker: marker.name }, { keepalive: true }).catch(() => {}));
  keepInStep();
  while (!dealt) await new Promise((done) => setTimeout(done, 500));
  loadAttention();
}

start();
