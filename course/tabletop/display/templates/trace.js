// Steps through a recorded trace. tracing/recording.py says what a step holds.

const CUT = "This trace is cut short. Its last step says why.";

function sentence(text) {
  return text.split("`").map((part, n) => (n % 2 ? make("code", "", part) : part));
}

function listing(title, source) {
  const lines = source.map((text, n) => make("div", "", make("span", "", `${n + 1}`), text));
  return scrollable("by-listing", title, ...lines);
}

// Marks a call's statement, and gives a function that scrolls to it.
function mark(pane, [, first, last] = [], className) {
  pane.querySelectorAll(".by-here, .by-waiting").forEach((line) => (line.className = ""));
  const lines = first ? [...pane.children].slice(first - 1, last) : [];
  lines.forEach((line) => (line.className = className));
  return () => {
    const from = lines[0]?.offsetTop - pane.scrollTop;
    if (from < 16 || from > 92) pane.scrollTop += from - 54;
  };
}

function mount(root, { sources, tiles, steps, opensAt, why }) {
  let [boxes, printed, at] = [{}, "", opensAt ?? 0];
  const states = steps.map(([event, said, calls, roots, changed, more]) => {
    [boxes, printed] = [{ ...boxes, ...changed }, printed + more];
    return { event, said, calls, roots, boxes, printed };
  });
  const button = (name, onclick) => Object.assign(make("button", "", name), { onclick });
  const [back, next] = [button("Back", () => show(at - 1)), button("Next", () => show(at + 1))];
  const slider = Object.assign(make("input"), { type: "range", max: steps.length - 1 });
  Object.assign(slider, { ariaLabel: "Step", oninput: () => show(Number(slider.value)) });
  const [count, told, code, below] = ["count", "told", "code", "below"].map((x) => make("div", `by-${x}`));
  const [picture, panes] = [new Picture(), []];
  const controls = make("div", "by-controls", back, next, slider, count);
  const viewer = make("div", "by-viewer", controls, told, code, picture.node, below);
  told.role = "status";
  code.append(listing("The lines that are run", sources[0]));

  function show(wanted) {
    at = slider.value = Math.max(0, Math.min(wanted, steps.length - 1));
    const { event, said, calls, printed } = states[at];
    [back.ariaDisabled, next.ariaDisabled] = [at === 0, at === steps.length - 1];
    count.textContent = `Step ${at} of ${steps.length - 1}`;
    code.classList.toggle("by-wrong", event === "error");
    const scrolls = [mark(code.firstChild, calls[0], calls[1] ? "by-waiting" : "by-here")];
    // Between calls, the second pane keeps the code that it had.
    const inner = calls.slice(1).at(-1);
    const file = (inner ?? (code.children[1] ? [] : states.find((x) => x.calls[1])?.calls[1]))?.[0];
    const pane = file === undefined ? code.children[1] : (panes[file] ??= listing("Your code", sources[file]));
    if (pane !== code.children[1]) code.children[1]?.remove(), code.append(pane);
    if (pane) scrolls.push(mark(pane, inner, "by-here"));
    const before = states[at - 1] ?? states[at];
    const { changes, notes } = picture.draw(states[at], before, tiles, () => scrolls.forEach((x) => x()));
    const heard = changes.length ? ` Changed: ${changes.slice(0, 6).join(", ")}.` : "";
    const reason = make("strong", "", ...sentence(at === opensAt ? why : ""));
    told.replaceChildren(...sentence(said), " ", reason, make("span", "by-unseen", heard));
    notes.push(states.at(-1).event === "cut" && CUT);
    below.replaceChildren(...notes.filter(Boolean).map((note) => make("p", "", note)));
    const latest = printed.trimEnd().split("\n").slice(-4).join("\n");
    if (latest) below.append(make("p", "", "Last printed:"), make("pre", "", latest));
  }

  // JupyterLab takes any key that reaches it. Escape and Ctrl-S still do.
  root.dataset.lmSuppressShortcuts = "true";
  root.onkeydown = (event) => {
    if (event.key === "Escape" || event.ctrlKey || event.metaKey) return;
    event.stopPropagation();
    const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: Infinity }[event.key];
    if (to === undefined || ![back, next].includes(event.target)) return;
    event.preventDefault();
    show(to);
  };
  // Boxes can be measured only once they are on show.
  let width = 0;
  new ResizeObserver(() => {
    if (width !== (width = viewer.clientWidth) && width) requestAnimationFrame(() => show(at));
  }).observe(viewer);
  const toggle = button("Step through", () => {
    toggle.ariaExpanded = !(viewer.hidden = !viewer.hidden);
    if (viewer.hidden) return;
    show(opensAt);
    next.focus({ preventScroll: true });
    viewer.scrollIntoView({ block: "nearest" });
  });
  toggle.ariaExpanded = false;
  viewer.hidden = opensAt !== null;
  root.replaceChildren(root.firstElementChild, ...(viewer.hidden ? [toggle] : []), viewer);
}
