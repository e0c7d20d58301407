// Saves each open file a moment after it changes.
//
// A file that the student has only read or run is not saved. It stays the site's own copy, so
// that a corrected lesson still reaches them.
import { isOwn } from "./backup.js";

// Held while an edit is unsaved. kernel.py waits for it before it runs a cell.
const UNSAVED = "boneyard-unsaved";
const AFTER_TYPING_MS = 500;
const AFTER_OUTPUT_MS = 2000;

export class Saver {
  // For each open file: what was typed in it when it was last saved.
  #saved = new Map();
  #saving = Promise.resolve();
  #contents;
  #warn;
  #warned = false;
  #release;
  #timer;

  constructor(contents, warn) {
    this.#contents = contents;
    this.#warn = warn;
    document.addEventListener("visibilitychange", () => this.saveEdits());
  }

  // False if this file is watched already.
  watch(context) {
    if (this.#saved.has(context)) return false;
    this.#saved.set(context, null);
    context.disposed.connect(() => {
      this.#saved.delete(context);
      this.saveEdits();
    });
    context.ready.then(() => {
      let quiet;
      this.#saved.set(context, typedIn(context));
      context.model.contentChanged.connect(() => {
        if (!this.#timer && this.#edited()) this.#saveSoon();
        clearTimeout(quiet);
        quiet = setTimeout(() => this.#inTurn(() => this.#saveOutputs(context)), AFTER_OUTPUT_MS);
      });
    });
    return true;
  }

  saveEdits() {
    clearTimeout(this.#timer);
    this.#timer = null;
    return this.#inTurn(async () => {
      for (let context; (context = this.#edited()); ) await this.#save(context);
      this.#release?.();
      this.#release = null;
    });
  }

  // Show these files as they are now stored.
  reload(paths) {
    return this.#inTurn(async () => {
      for (const context of [...this.#saved.keys()].filter(({ path }) => paths.includes(path))) {
        await context.revert();
        this.#saved.set(context, typedIn(context));
      }
    });
  }

  #edited() {
    const differs = ([context, text]) => text !== null && text !== typedIn(context);
    return [...this.#saved].find(differs)?.[0];
  }

  #saveSoon() {
    if (!this.#release) {
      const held = new Promise((release) => (this.#release = release));
      navigator.locks?.request(UNSAVED, { mode: "shared" }, () => held);
    }
    this.#timer = setTimeout(() => this.saveEdits(), AFTER_TYPING_MS);
  }

  async #saveOutputs(context) {
    const own = await isOwn(this.#contents, context.path);
    if (context.isDisposed || !context.model.dirty) return;
    if (own || this.#saved.get(context) !== typedIn(context)) await this.#save(context);
    else context.model.dirty = false;
  }

  async #save(context) {
    const text = typedIn(context);
    await context.save();
    if (!context.isDisposed) this.#saved.set(context, text);
    this.#warned = false;
  }

  #inTurn(step) {
    this.#saving = this.#saving.then(step).catch((error) => {
      if (!this.#warned) {
        this.#warn(`Your work was not saved (${error.message}). Copy it somewhere safe.`);
      }
      this.#warned = true;
    });
    return this.#saving;
  }
}

function typedIn({ model }) {
  if (!model.cells) return model.toString();
  return JSON.stringify([...model.cells].map((cell) => [cell.type, cell.sharedModel.getSource()]));
}
