// Saves each open file a moment after it is edited.

// Held while an edit is unsaved. kernel.py waits for it before it runs a cell.
const UNSAVED = "boneyard-unsaved";
const PAUSE_MS = 500;

export class Saver {
  // For each open file: its text when it was last saved.
  #saved = new Map();
  #saving = Promise.resolve();
  #timer;
  #release;
  #warn;
  #warned = false;

  constructor(warn) {
    this.#warn = warn;
    document.addEventListener("visibilitychange", () => this.saveAll());
  }

  // False if this file is watched already.
  watch(context) {
    if (this.#saved.has(context)) return false;
    this.#saved.set(context, null);
    context.disposed.connect(() => this.#saved.delete(context));
    context.ready.then(() => {
      this.#saved.set(context, typedIn(context));
      context.model.contentChanged.connect(() => this.#changed());
    });
    return true;
  }

  saveAll() {
    clearTimeout(this.#timer);
    this.#saving = this.#saving.then(() => this.#saveEdited());
    return this.#saving;
  }

  // Show these files as they are now stored.
  async reload(paths) {
    for (const context of this.#saved.keys()) {
      if (!paths.includes(context.path)) continue;
      await context.revert();
      this.#saved.set(context, typedIn(context));
    }
  }

  #edited() {
    const edited = ([context, text]) => text !== null && text !== typedIn(context);
    return [...this.#saved].filter(edited).map(([context]) => context);
  }

  #changed() {
    if (!this.#release) {
      if (!this.#edited().length) return;
      const held = new Promise((release) => (this.#release = release));
      navigator.locks?.request(UNSAVED, { mode: "shared" }, () => held);
    }
    this.#timer ||= setTimeout(() => this.saveAll(), PAUSE_MS);
  }

  async #saveEdited() {
    this.#timer = null;
    try {
      for (let context; (context = this.#edited()[0]); ) {
        const text = typedIn(context);
        await context.save();
        if (!context.isDisposed) this.#saved.set(context, text);
      }
    } catch (error) {
      if (!this.#warned) this.#warn(`Your work was not saved (${error.message}). Download it with File → Download.`);
      this.#warned = true;
      return;
    }
    this.#warned = false;
    this.#release?.();
    this.#release = null;
  }
}

// Outputs are left out, so that a lesson which was only read stays the site's own newest copy.
function typedIn({ model }) {
  if (!model.cells) return model.toString();
  return JSON.stringify([...model.cells].map((cell) => [cell.type, cell.sharedModel.getSource()]));
}
