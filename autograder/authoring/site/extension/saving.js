// Saves each open file a moment after it changes, and keeps it in step with other tabs.
//
// A file that the student has only read or run is not saved. It stays the site's own copy.
import { isOwn, newAside, notebookIn, ownFile, store, textOf } from "./files.js";

// Held while an edit is unsaved. kernel.py waits for it before it runs a cell.
const UNSAVED = "boneyard-unsaved";
// Held while a tab compares a file with the stored one, and saves it.
const SAVING = "boneyard-saving";
const PATIENCE_MS = 5000;
const AFTER_TYPING_MS = 500;
const AFTER_OUTPUT_MS = 2000;

export class Saver {
  // For each open file: what was typed in it when it was last saved.
  #saved = new Map();
  #saving = Promise.resolve();
  #contents;
  #warn;
  #inform;
  #warned = false;
  #release;
  #timer;
  #otherTabs = new BroadcastChannel(SAVING);

  constructor(contents, warn, inform) {
    [this.#contents, this.#warn, this.#inform] = [contents, warn, inform];
    let quiet;
    this.#otherTabs.onmessage = () => {
      clearTimeout(quiet);
      quiet = setTimeout(() => this.catchUp(), AFTER_OUTPUT_MS);
    };
    window.addEventListener("focus", () => this.catchUp());
    document.addEventListener("visibilitychange", () => {
      this.saveEdits();
      this.catchUp();
    });
  }

  get watched() {
    return [...this.#saved.keys()];
  }

  // False if this file is watched already.
  watch(context) {
    if (this.#saved.has(context)) return false;
    this.#saved.set(context, null);
    // Ctrl-S comes here too. Jupyter's own question would offer only to lose one version.
    context.lastModifiedCheckMargin = Infinity;
    context.save = () =>
      new Promise((done, fail) => this.#inTurn(() => this.#save(context).then(done, fail)));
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

  // Show each file that has no edit of this tab's as it is now stored.
  catchUp(say = this.#inform) {
    return this.#inTurn(async () => {
      for (const context of this.watched) {
        if (this.#follow(context, await this.#changedElsewhere(context))) {
          say(`${context.path} now shows what was saved in another tab.`);
        }
      }
    });
  }

  // The stored bytes, if they are neither what this tab last saved nor what it shows.
  async #changedElsewhere(context) {
    const { path, contentsModel: known } = context;
    if (!known || known.format === "base64") return null;
    const now = await this.#contents.get(path, { content: false }).catch(() => known);
    if (now.last_modified === known.last_modified) return null;
    const bytes = await ownFile(this.#contents, path);
    if (!bytes || context.isDisposed) return null;
    const text = context.model.cells ? typedInCells(notebookIn(bytes).cells) : textIn(bytes);
    return [this.#saved.get(context), typedIn(context)].includes(text) ? null : bytes;
  }

  // False if there is nothing to follow, or if that would lose an edit.
  #follow(context, bytes) {
    if (!bytes || this.#saved.get(context) !== typedIn(context)) return false;
    context.model.fromString(textIn(bytes));
    context.model.sharedModel.clearUndoHistory();
    context.model.dirty = false;
    this.#saved.set(context, typedIn(context));
    return true;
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
    const other = await this.#changedElsewhere(context);
    if (context.isDisposed || this.#follow(context, other)) return;
    if (other) {
      const kept = `${await newAside(this.#contents)}/${context.path}`;
      await store(this.#contents, kept, other);
      this.#warn(`You changed this file in two tabs. The other tab's version is kept as ${kept}`);
    }
    const text = typedIn(context);
    await Object.getPrototypeOf(context).save.call(context);
    if (!context.isDisposed) this.#saved.set(context, text);
    this.#otherTabs.postMessage(context.path);
    this.#warned = false;
  }

  #inTurn(step) {
    this.#saving = this.#saving.then(() => alone(step)).catch((error) => {
      if (!this.#warned) {
        this.#warn(`Your work was not saved (${error.message}). Copy it somewhere safe.`);
      }
      this.#warned = true;
    });
    return this.#saving;
  }
}

// A tab that was put to sleep with the lock must not stop this one from saving.
function alone(step) {
  let taken;
  const take = () => (taken ??= step());
  const options = { signal: AbortSignal.timeout(PATIENCE_MS) };
  return navigator.locks?.request(SAVING, options, take).catch(take) ?? take();
}

function typedIn({ model }) {
  if (!model.cells) return model.toString();
  return typedInCells([...model.cells].map(({ sharedModel }) => sharedModel));
}

const typedInCells = (cells) => JSON.stringify(cells.map((cell) => [cell.cell_type, textOf(cell)]));
const textIn = (bytes) => new TextDecoder().decode(bytes).replace(/\r\n?/g, "\n");
