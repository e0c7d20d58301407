// Steps through a recorded trace. tracing/recording.py says what a step holds.

function sentence(text) {
  return text.split("`").map((part, n) => (n % 2 ? make("code", "", part) : part));
}

function listing(title, source, [, first, last], isCurrent) {
  const lines = source.map((text, n) => {
    const line = make("div", "", make("span", "", `${n + 1}`), text);
    if (first <= n + 1 && n < last) line.className = isCurrent ? "by-here" : "by-waiting";
    return line;
  });
  return scrollable(make("div", "by-listing", ...lines), title);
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
  const [count, said, code, below] = ["count", "told", "code", "below"].map((x) => make("div", `by-${x}`));
  said.setAttribute("role", "status");
  const picture = scrollable(make("div", "by-picture"), "Names and objects");
  const controls = make("div", "by-controls", back, next, slider, count);
  const viewer = make("div", "by-viewer", controls, said, code, picture, below);

  function show(wanted) {
    at = slider.value = Math.max(0, Math.min(wanted, steps.length - 1));
    const { event, calls, printed, ...state } = states[at];
    [back.ariaDisabled, next.ariaDisabled] = [at === 0, at === steps.length - 1];
    count.textContent = `Step ${at} of ${steps.length - 1}`;
    const panes = [listing("The lines that are run", sources[0], calls[0], calls.length === 1)];
    const inner = calls.length > 1 ? calls.at(-1) : states.find((x) => x.calls[1])?.calls[1];
    if (inner) panes.push(listing("Your code", sources[inner[0]], calls[1] ? inner : [], true));
    const tops = [...code.children].map((pane) => pane.scrollTop);
    code.replaceChildren(...panes);
    const { changes, notes } = draw(picture, state, states[at - 1], tiles);
    panes.forEach((pane, n) => {
      pane.scrollTop = tops[n] ?? 0;
      reveal(pane, pane.querySelector(".by-here, .by-waiting"));
    });
    viewer.classList.toggle("by-wrong", event === "error");
    said.replaceChildren(...sentence(state.said), make("span", "by-unseen", changes));
    if (at === opensAt) said.append(" ", make("strong", "", ...sentence(why)));
    if (states.at(-1).event === "cut") notes.push("This trace is cut short. Its last step says why.");
    const latest = printed.trimEnd().split("\n").slice(-4).join("\n");
    below.replaceChildren(...notes.map((note) => make("p", "", note)));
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
