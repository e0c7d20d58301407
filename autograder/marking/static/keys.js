// Turns keys and clicks into the page's actions.

import { $ } from "./common.js";
import * as form from "./form.js";

const KEYS = {
  Enter: "save", a: "all", m: "typeMark", c: "typeComment",
  b: "back", ArrowLeft: "back", s: "skip", ArrowRight: "skip", u: "undo", f: "flag",
  v: "work", n: "names", l: "list", "!": "attention", "?": "help", "[": "previousQuestion", "]": "nextQuestion",
};

export function listen(act) {
  document.addEventListener("keydown", (event) => {
    const action = !document.querySelector("dialog[open]") && !event.isComposing && actionOf(event);
    if (!action) return;
    event.preventDefault();
    // A key that is held down must not run through the class.
    if (!event.repeat) act(...action);
  });
  document.addEventListener("click", (event) => {
    const control = event.target.closest("[data-does], .point");
    // After a click, Enter should save, and not press the same button again.
    if (control && event.detail) setTimeout(() => document.querySelector("dialog[open]") || form.focus());
    if (control?.dataset.does) act(control.dataset.does);
  });
  for (const dialog of document.querySelectorAll("dialog")) dialog.addEventListener("close", form.focus);
}

function actionOf(event) {
  const { target } = event;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (key === "Escape") return ["leaveField"];
  if (target === $("comment")) return key === "Enter" && !event.shiftKey && ["save"];
  if ((event.ctrlKey || event.metaKey) && key === "z") return ["undo"];
  // Some keyboards type a bracket with Alt, or with Ctrl and Alt.
  if (event.metaKey || ((event.ctrlKey || event.altKey) && !(event.altKey && "[]".includes(key)))) return null;
  if (key === "Enter" && target.matches("button, a")) return null;
  if (target === $("score") && (/^\d$/.test(key) || (key.startsWith("Arrow") && isEditing(target)))) return null;
  if (/^\d$/.test(key)) return ["digit", Number(key)];
  if (form.COMMENT_KEYS.includes(key)) return ["useComment", form.COMMENT_KEYS.indexOf(key)];
  return key in KEYS && [KEYS[key]];
}

const isEditing = (field) => field.selectionEnd - field.selectionStart < field.value.length;
