// Draws one step as boxes and arrows. tracing/boxes.py says what a box holds.

const GAP = 44;
const CYCLE = "Some arrows go round in a cycle. The picture is cut there: each object is drawn once.";
const TOO_MUCH = "The picture is cut at each …, since there is too much to draw.";

function make(tag, className = "", ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

function scrollable(className, ariaLabel, ...children) {
  return Object.assign(make("div", className, ...children), { role: "group", tabIndex: 0, ariaLabel });
}

// Each box's column is to the right of all that point to it, unless that closes a cycle.
function columnsOf({ roots, boxes }) {
  const [order, open, column] = [[], new Set(), new Map()];
  const targets = (id) => boxes[id][2].map((row) => row[1]).filter(Number.isInteger);
  let hasCycle = false;
  function visit(id) {
    hasCycle ||= open.has(id);
    if (column.has(id)) return;
    column.set(id, boxes[id][0] === "names" ? 0 : 1);
    open.add(id);
    targets(id).forEach(visit);
    open.delete(id);
    order.unshift(id);
  }
  roots.forEach(visit);
  order.forEach((id, n) => {
    for (const to of targets(id).filter((each) => order.indexOf(each) > n)) {
      column.set(to, Math.max(column.get(to), column.get(id) + 1));
    }
  });
  return { column, hasCycle };
}

// `old` is the same box at the step before.
function boxOf([kind, title, rows, , tile], [, oldTitle, oldRows = []], boxes, tiles) {
  const [table, heading, arrows, changes] = [make("div", "by-rows"), make("b", "", title), [], []];
  if (rows.every(([label]) => label === "its class")) {
    table.append(make("em", "", kind === "object" ? "no attributes" : "empty"));
  }
  for (const [label, value] of rows) {
    const dot = Number.isInteger(value) && Object.assign(make("i"), { role: "img" });
    const row = table.appendChild(make("div", "", make("span", "", label), make("span", "", dot || value)));
    const olds = oldRows.filter((each) => each[0] === label).map((each) => each[1]);
    const moved = kind === "items" && oldTitle !== title && oldRows.some((x) => x[1] === value);
    const isNew = !olds.includes(value) && !(moved && (olds.length || dot));
    if (isNew) changes.push(`${label} (${title})`);
    if (isNew) row.className = "by-changed";
    if (isNew && label && typeof olds[0] === "string") row.lastChild.append(make("small", "", `was ${olds[0]}`));
    if (dot) dot.ariaLabel = `points to ${boxes[value][1]}`;
    if (dot) arrows.push({ dot, to: value, isNew });
  }
  if (oldTitle !== title && kind !== "names") {
    heading.append(make("small", "", oldTitle ? `was ${oldTitle.split(" ").at(-2)}` : "new"));
  }
  const body = make("div", "by-body", table);
  if (tile) body.insertAdjacentHTML("afterbegin", tiles[tile]);
  return { node: make("div", `by-box by-${kind}`, heading, body), arrows, changes };
}

// Column by column, each arrow reaches its box, or else is given a lane between the boxes.
function layOut(drawn, column, roots) {
  let [x, height, flying] = [0, 0, []];
  const [landed, placed] = [[], new Set()];
  for (let n = 0; n <= Math.max(...column.values()); n++) {
    const here = [...drawn.keys()].filter((id) => column.get(id) === n);
    const width = Math.max(0, ...here.map((id) => drawn.get(id).width));
    const onward = [];
    let y = 0;
    const place = (id, wanted) => {
      if (placed.has(id)) return;
      const box = Object.assign(drawn.get(id), { x, y: Math.max(y, wanted) });
      placed.add(id);
      y = box.y + box.height + 8;
      for (const arrow of box.arrows) {
        Object.assign(arrow, { x: x + width, y: box.y + arrow.top });
        arrow.path = `M${x + arrow.left} ${arrow.y}H${arrow.x}`;
        (column.get(arrow.to) > n ? onward : landed).push(arrow);
      }
    };
    for (const arrow of flying) {
      if (column.get(arrow.to) === n) {
        place(arrow.to, Math.min(arrow.y - 11, y + 60));
        landed.push(arrow);
      } else {
        arrow.path += `${curve(arrow, x, y + 2)}h${width}`;
        onward.push(Object.assign(arrow, { x: x + width, y: y + 2 }));
        y += 12;
      }
    }
    roots.filter((id) => here.includes(id)).forEach((id) => place(id, 0));
    [x, height, flying] = [x + width + GAP, Math.max(height, y), onward];
  }
  const paths = landed.map((arrow) => {
    const box = drawn.get(arrow.to);
    // Arrows to one box end apart, so that they can be counted.
    const all = landed.filter((each) => each.to === arrow.to);
    const y = box.y + 11 + all.indexOf(arrow) * Math.min(11, (box.height - 16) / all.length);
    const back = `C${arrow.x + 40} ${arrow.y} ${arrow.x + 40} ${y} ${box.x + box.width + 2} ${y}m6 -4l-6 4 6 4`;
    const end = box.x < arrow.x ? back : `${curve(arrow, box.x - 8, y)}h7m-6 -4l6 4-6 4`;
    return `<path class="${arrow.isNew ? "by-changed" : ""}" d="${arrow.path}${end}"/>`;
  });
  return { paths, width: x - GAP + 1, height };
}

function curve(from, x, y) {
  return `C${(from.x + x) / 2} ${from.y} ${(from.x + x) / 2} ${y} ${x} ${y}`;
}

// Measuring makes the browser lay the page out, so a box is kept, with its size, while it is right.
class Picture {
  drawn = new Map();
  lines = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  sheet = make("div", "by-sheet", this.lines);
  node = scrollable("by-picture", "Names and objects", this.sheet);

  // `alsoMeasure` is called while the layout is fresh. Gives the changes and notes, in words.
  draw(state, before, tiles, alsoMeasure) {
    const { column, hasCycle } = columnsOf(state);
    const [kept, drawn] = [this.drawn, (this.drawn = new Map())];
    for (const id of column.keys()) {
      const [now, old] = [state.boxes[id], before.boxes[id] ?? []];
      const isRight = kept.get(id)?.now === now && kept.get(id).old === old;
      drawn.set(id, isRight ? kept.get(id) : { now, old, ...boxOf(now, old, state.boxes, tiles) });
      if (isRight) kept.delete(id);
      else this.sheet.append(drawn.get(id).node);
    }
    kept.forEach((box) => box.node.remove());
    const boxes = [...drawn.values()];
    for (const box of boxes.filter((each) => !each.width)) {
      Object.assign(box, { width: box.node.offsetWidth, height: box.node.offsetHeight });
      box.arrows.forEach((x) => Object.assign(x, { left: x.dot.offsetLeft + 5, top: x.dot.offsetTop + 5 }));
    }
    const { clientWidth, clientHeight, scrollLeft, scrollTop } = this.node;
    alsoMeasure();
    const { paths, width, height } = layOut(drawn, column, state.roots);
    const scale = Math.max(0.75, Math.min(1, clientWidth / (width + 32 * hasCycle)));
    Object.assign(this.sheet.style, { scale, height: `${height * scale}px` });
    for (const box of boxes) box.node.style.translate = `${box.x}px ${box.y}px`;
    this.lines.innerHTML = paths.join("");
    const changed = boxes.filter((box) => box.changes.length);
    const box = changed.find((each) => each.x) ?? changed.at(-1) ?? drawn.get(state.roots.at(-1));
    const into = (start, size, from, room) => Math.min(start * scale, Math.max(from, (start + size) * scale - room));
    const to = [into(box.x, box.width, scrollLeft, clientWidth), into(box.y, box.height, scrollTop, Math.max(clientHeight, 340))];
    if (to[0] !== scrollLeft || to[1] !== scrollTop) this.node.scrollTo(...to);
    const notes = [hasCycle && CYCLE, boxes.some((each) => each.now[3]) && TOO_MUCH];
    return { changes: changed.flatMap((each) => each.changes), notes };
  }
}
