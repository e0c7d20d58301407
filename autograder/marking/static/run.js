// One marker's way through one question. Answers are dealt ahead, so no key waits for the server.

import { marker } from "./common.js";
import * as outbox from "./outbox.js";

const ENOUGH_AHEAD = 5;

export class Run {
  question = null;
  trail = []; // The cards that have been on screen.
  at = 0; // An index into the trail, or its length while there is no card to show.
  ahead = [];
  skipped = new Set();
  undoable = [];
  takeOver = false;

  // With no key, the server chooses the first question that has answers waiting.
  constructor(key) {
    this.key = key;
  }

  get card() {
    return this.trail[this.at] ?? null;
  }

  get wantsMore() {
    return this.ahead.length < ENOUGH_AHEAD;
  }

  isOpen = (card) => card.stage === "waiting" && !card.flaggedBy && !card.lost && !this.skipped.has(card.fingerprint);

  asking() {
    const unsent = outbox.unsent().filter((entry) => entry.question === this.key);
    const holding = [...this.trail.filter((card) => card === this.card || this.isOpen(card)), ...this.ahead];
    return {
      question: this.key,
      holding: [...new Set([...holding, ...unsent.map((entry) => entry.change)].map((each) => each.fingerprint))],
      skipped: [...this.skipped],
      more: this.wantsMore,
      take_over: this.takeOver,
    };
  }

  // The card on screen stays there whatever has become of it, so no key lands on another.
  receive(asked, dealt) {
    [this.question, this.key, this.takeOver] = [dealt.question, dealt.question.key, false];
    const isLost = (card) => asked.holding.includes(card.fingerprint) && !dealt.kept.includes(card.fingerprint);
    for (const card of this.trail) card.lost ||= card.stage === "waiting" && !card.touched && isLost(card);
    for (const card of this.trail) card.touched = false;
    const open = this.trail.filter(this.isOpen).map((card) => card.fingerprint);
    this.ahead = [...this.ahead.filter((card) => !isLost(card)), ...dealt.dealt.filter((card) => !open.includes(card.fingerprint))];
    if (!this.card) this.goOn();
  }

  // To the first answer that still needs a mark.
  goOn() {
    this.at = this.trail.findIndex((card) => card !== this.card && this.isOpen(card));
    if (this.at < 0) {
      this.at = this.trail.length;
      this.trail.push(...this.ahead.splice(0, 1));
    }
  }

  // From a marked answer, it goes forward through the trail.
  skip() {
    const { stage, flaggedBy, fingerprint } = this.card;
    if (stage === "waiting" && !flaggedBy) this.skipped.add(fingerprint);
    if (stage !== "waiting" && this.at < this.trail.length - 1) this.at += 1;
    else this.goOn();
  }

  // The server deals them again, since another marker may have had them meanwhile.
  unskip() {
    for (const card of this.trail) card.lost ||= this.skipped.has(card.fingerprint);
    this.skipped.clear();
  }

  // Show a card that was asked for by name, in place of any older copy.
  open(card, atStart = false) {
    const isOther = (each) => !each.students.some((student) => card.students.includes(student));
    const others = this.trail.filter(isOther);
    this.trail = atStart ? [card, ...others] : [...others, card];
    this.ahead = this.ahead.filter(isOther);
    this.at = this.trail.indexOf(card);
  }

  give(mark) {
    const { card } = this;
    const before = { mark: card.mark, stage: card.stage, marker: card.marker };
    this.#change(card, { mark, stage: "marked", marker: marker.name });
    this.undoable.push({ card, before });
    this.skipped.delete(card.fingerprint);
    this.goOn();
  }

  undo() {
    const { card, before } = this.undoable.at(-1);
    this.#change(card, before);
    this.undoable.pop();
    this.open(card);
  }

  flag() {
    const flagged = !this.card.flaggedBy;
    this.#post(this.card, { flagged });
    this.card.flaggedBy = flagged ? marker.name : "";
  }

  #change(card, now) {
    this.#post(card, { before: card.mark, after: now.mark });
    // `touched` says that a deal which is already on its way knows nothing of this change.
    Object.assign(card, now, { lost: false, touched: true });
  }

  #post({ students, fingerprint, excerpt }, change) {
    outbox.post(this.key, { students, fingerprint, marker: marker.name, ...change }, excerpt);
  }
}
