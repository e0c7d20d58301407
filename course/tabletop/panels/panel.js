// Shows the HTML that Python sends, and sends back the name and value of each control used.

const RESTARTED = "Python was restarted. Run the cells again.";
const BUSY = "Waiting for Python, which is still busy.";
const FRAME_MS = 650;
const PATIENCE_MS = 3000;
const REPEAT_MS = 500;

// Changes the page in place, so that focus, a dragged slider and the live regions all survive.
// An element with a new data-key is replaced, which starts its animation.
function morph(old, fresh) {
  const alike = old.nodeName === fresh.nodeName && old.dataset?.key === fresh.dataset?.key;
  if (!alike || old.nodeType !== Node.ELEMENT_NODE) {
    if (!old.isEqualNode(fresh)) old.replaceWith(fresh);
    return;
  }
  const chosen = fresh.value;
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  morphChildren(old, fresh);
  if (old.nodeName === "SELECT") old.value = chosen;
}

function morphChildren(old, fresh) {
  const before = [...old.childNodes];
  const after = [...fresh.childNodes];
  after.forEach((node, n) => (before[n] ? morph(before[n], node) : old.append(node)));
  before.slice(after.length).forEach((node) => node.remove());
}

class View {
  unanswered = 0;
  frames = [];
  lastClick = -Infinity;

  constructor(el, channel) {
    Object.assign(this, { el, channel });
    el.classList.add("by-panel");
    // Without this, a key pressed on a tile would reach JupyterLab's own shortcuts.
    el.dataset.lmSuppressShortcuts = "true";
    el.addEventListener("keydown", (event) => this.onKey(event));
    el.addEventListener("click", (event) => this.onClick(event));
    el.addEventListener("change", (event) => this.send(event.target));
    channel.on("change:answer", this.onAnswer, this);
    channel.on("comm_live_update comm:close", this.checkAlive, this);
    this.play(channel.get("answer").frames.slice(-1));
    this.checkAlive();
  }

  onKey(event) {
    // The notebook takes the focus back at any key that reaches it. Escape and Ctrl-S still do.
    if (event.key !== "Escape" && !event.ctrlKey && !event.metaKey) event.stopPropagation();
    if (event.key === "Enter" && event.repeat) event.preventDefault();
  }

  // A double-click is one move. Someone who keeps on clicking gets two moves a second.
  onClick({ detail, target, timeStamp }) {
    if (detail === 2 || (detail > 2 && timeStamp - this.lastClick < REPEAT_MS)) return;
    this.lastClick = timeStamp;
    if (this.frames.length) this.play(this.frames.slice(-1));
    else if (!this.unanswered) this.send(target.closest("button"));
  }

  send(control) {
    if (!control?.name || control.getAttribute("aria-disabled") === "true") return;
    if (!this.checkAlive()) return;
    // Python may finish with a message and not answer it: then it has never heard of this panel.
    const status = ({ content }) => {
      if (content.execution_state === "idle" && this.unanswered) this.unlessAnswered(RESTARTED);
    };
    try {
      this.channel.send({ control: control.name, value: control.value }, { iopub: { status } });
    } catch {
      return this.notify(RESTARTED);
    }
    this.unanswered += 1;
    this.el.setAttribute("aria-busy", true);
    this.unlessAnswered(BUSY);
  }

  unlessAnswered(notice) {
    clearTimeout(this.patience);
    this.patience = setTimeout(() => this.notify(notice), PATIENCE_MS);
  }

  checkAlive() {
    if (!this.channel.comm_live || !this.channel.comm) this.notify(RESTARTED);
    return this.channel.comm_live && this.channel.comm;
  }

  notify(notice) {
    if (notice === RESTARTED) {
      clearTimeout(this.patience);
      this.unanswered = 0;
      this.play(this.channel.get("answer").frames.slice(-1));
      this.el.classList.add("by-ended");
    }
    const said = this.el.querySelector(".by-said");
    said.classList.add("by-notice");
    said.textContent = notice;
  }

  onAnswer() {
    clearTimeout(this.patience);
    this.unanswered = Math.max(0, this.unanswered - 1);
    this.el.classList.remove("by-ended");
    const { frames } = this.channel.get("answer");
    this.play(matchMedia("(prefers-reduced-motion: reduce)").matches ? frames.slice(-1) : frames);
  }

  // Shows each frame for a moment, and stays on the last. A click skips to it.
  play([html, ...rest]) {
    const { el } = this;
    clearTimeout(this.nextFrame);
    this.frames = rest;
    this.hadFocus ||= el.contains(document.activeElement);
    const fresh = document.createElement("div");
    fresh.innerHTML = html;
    if (rest.length) {
      fresh.querySelectorAll("button").forEach((each) => each.setAttribute("aria-disabled", true));
      this.nextFrame = setTimeout(() => this.play(rest), FRAME_MS);
    }
    morphChildren(el, fresh);
    el.setAttribute("aria-busy", rest.length + this.unanswered > 0);
    el.querySelectorAll(".by-log").forEach((log) => (log.scrollTop = log.scrollHeight));
    if (!rest.length) this.settleFocus();
  }

  settleFocus() {
    const { el } = this;
    const lost = document.activeElement === document.body;
    if (this.hadFocus && (lost || el.contains(document.activeElement))) {
      const fallback = lost ? (el.querySelector(".by-tile") ?? el.querySelector("button")) : null;
      (el.querySelector("[data-focus]") ?? fallback)?.focus({ preventScroll: true });
    }
    this.hadFocus = false;
  }

  close() {
    clearTimeout(this.patience);
    clearTimeout(this.nextFrame);
    this.channel.off(null, null, this);
  }
}

async function render({ model, el }) {
  const id = model.get("channel").replace("IPY_MODEL_", "");
  const view = new View(el, await model.widget_manager.get_model(id));
  return () => view.close();
}

export default { render };
