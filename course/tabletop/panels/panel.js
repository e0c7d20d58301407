// Shows the HTML that Python sends, and sends back the name and value of each control used.

// Changes the page in place, so that focus, a dragged slider and the live regions all survive.
function morph(old, fresh) {
  if (old.nodeName !== fresh.nodeName || old.nodeType !== Node.ELEMENT_NODE) {
    if (!old.isEqualNode(fresh)) old.replaceWith(fresh);
    return;
  }
  const chosen = fresh.value;
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) old.setAttribute(name, value);
  morphChildren(old, fresh);
  if (old.nodeName === "SELECT") old.value = chosen;
}

function morphChildren(old, fresh) {
  const before = [...old.childNodes];
  const after = [...fresh.childNodes];
  after.forEach((node, n) => (before[n] ? morph(before[n], node) : old.append(node)));
  before.slice(after.length).forEach((node) => node.remove());
}

function render({ model, el }) {
  let waiting = 0;
  el.classList.add("by-panel");
  // Without this, a key pressed on a tile would reach JupyterLab's own shortcuts.
  el.dataset.lmSuppressShortcuts = "true";

  function show() {
    const hadFocus = el.contains(document.activeElement);
    const fresh = document.createElement("div");
    fresh.innerHTML = model.get("html");
    morphChildren(el, fresh);
    if (hadFocus) {
      const lost = !el.contains(document.activeElement);
      (el.querySelector("[data-focus]") ?? (lost ? el.querySelector("button") : null))?.focus();
    }
    el.querySelectorAll(".by-log").forEach((log) => (log.scrollTop = log.scrollHeight));
  }

  function send(control) {
    if (!control?.name || control.getAttribute("aria-disabled") === "true") return;
    el.setAttribute("aria-busy", ++waiting > 0);
    model.send({ control: control.name, value: control.value });
  }

  // The notebook takes the focus back at any key that reaches it. Escape and Ctrl-S still do.
  el.addEventListener("keydown", (event) => {
    if (event.key !== "Escape" && !event.ctrlKey && !event.metaKey) event.stopPropagation();
  });
  el.addEventListener("click", (event) => send(event.target.closest("button")));
  el.addEventListener("change", (event) => send(event.target));
  model.on("msg:custom", () => el.setAttribute("aria-busy", (waiting = Math.max(0, waiting - 1)) > 0));
  model.on("change:html", show);
  show();
}

export default { render };
