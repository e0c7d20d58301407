// Draws one step as boxes and arrows. tracing/boxes.py says what a box holds.

function make(tag, className = "", ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

function scrollable(node, ariaLabel) {
  node.setAttribute("role", "group");
  return Object.assign(node, { tabIndex: 0, ariaLabel });
}

function reveal(pane, node) {
  if (!node) return;
  const [outer, inner] = [pane.getBoundingClientRect(), node.getBoundingClientRect()];
  if (inner.top < outer.top + 16 || inner.bottom > outer.bottom - 16) {
    pane.scrollTop += (inner.top + inner.bottom - outer.top - outer.bottom) / 2;
  }
  if (inner.left > outer.right - 80) pane.scrollLeft += inner.right - outer.right + 8;
}

// Each box's column is to the right of all that point to it, unless that closes a cycle.
function columnsOf({ roots, boxes }) {
  const [order, open, seen, column] = [[], new Set(), new Set(), new Map()];
  const targets = (id) => boxes[id][2].map((row) => row[1]).filter(Number.isInteger);
  let hasCycle = false;
  function visit(id) {
    hasCycle ||= open.has(id);
    if (seen.has(id)) return;
    seen.add(id), open.add(id);
    targets(id).forEach(visit);
    open.delete(id), order.unshift(id);
  }
  roots.forEach(visit);
  order.forEach((id, n) => {
    const before = order.slice(0, n).filter((each) => targets(each).includes(id));
    const least = boxes[id][0] === "names" ? 0 : 1;
    column.set(id, Math.max(least, ...before.map((each) => column.get(each) + 1)));
  });
  return { column, hasCycle };
}

function boxOf(id, boxes, earlier, tiles, changes) {
  const [kind, title, rows, , tile] = boxes[id];
  const [, oldTitle, oldRows = []] = earlier?.[id] ?? [];
  const table = make("div", "by-rows");
  const arrows = [];
  for (const [label, value] of rows) {
    const isArrow = Number.isInteger(value);
    const shown = isArrow ? make("i", "", make("span", "by-unseen", `points to ${boxes[value][1]}`)) : value;
    const row = make("div", "", make("span", "", label), make("span", "", shown));
    const olds = oldRows.filter((each) => each[0] === label).map((each) => each[1]);
    const was = label ? olds[0] : undefined;
    const moved = kind === "items" && oldTitle !== title && oldRows.some((x) => x[1] === value);
    if (earlier && !olds.includes(value) && !(moved && (was !== undefined || isArrow))) {
      row.className = "by-changed";
      if (typeof was === "string" && !isArrow) row.lastChild.append(make("small", "", `was ${was}`));
      changes.push(`${label} (${title})`);
    }
    if (isArrow) arrows.push({ dot: shown, to: value, isNew: row.className !== "" });
    table.append(row);
  }
  if (rows.every(([label]) => label === "its class")) {
    table.prepend(make("em", "", kind === "object" ? "no attributes" : "empty"));
  }
  const heading = make("b", "", title);
  if (earlier && oldTitle !== title) {
    heading.className = "by-changed";
    if (kind !== "names") heading.append(make("small", "", oldTitle ? `was ${oldTitle.split(" ").at(-2)}` : "new"));
  }
  const body = make("div", "by-body", table);
  if (tile) body.insertAdjacentHTML("afterbegin", tiles[tile]);
  return { node: make("div", `by-box by-${kind}`, heading, body), arrows };
}

function draw(picture, state, before, tiles) {
  const { column, hasCycle } = columnsOf(state);
  const [changes, drawn] = [[], new Map()];
  for (const id of column.keys()) drawn.set(id, boxOf(id, state.boxes, before?.boxes, tiles, changes));
  const sheet = make("div", "by-sheet", ...[...drawn.values()].reverse().map((box) => box.node));
  const { scrollLeft, scrollTop } = picture;
  picture.replaceChildren(sheet);
  for (const box of drawn.values()) {
    Object.assign(box, { width: box.node.offsetWidth, height: box.node.offsetHeight });
    for (const arrow of box.arrows) arrow.start = [arrow.dot.offsetLeft + 5, arrow.dot.offsetTop + 5];
  }
  // Column by column, each arrow reaches its box, or else is given a lane between the boxes.
  let [x, bottom, flying] = [0, 0, []];
  const landed = [];
  for (let n = 0; n <= Math.max(...column.values()); n++) {
    const here = [...drawn.keys()].filter((id) => column.get(id) === n);
    const width = Math.max(0, ...here.map((id) => drawn.get(id).width));
    const onward = [];
    let y = 0;
    const place = (id, wanted) => {
      const box = drawn.get(id);
      if (box.y !== undefined) return;
      Object.assign(box, { x, y: Math.max(y, wanted) });
      y = box.y + box.height + 8;
      for (const arrow of box.arrows) {
        arrow.y = box.y + arrow.start[1];
        arrow.path = `M${x + arrow.start[0]} ${arrow.y}H${(arrow.x = x + width)}`;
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
    state.roots.filter((id) => here.includes(id)).forEach((id) => place(id, 0));
    [x, bottom, flying] = [x + width + 48, Math.max(bottom, y), onward];
  }
  const paths = landed.map((arrow) => {
    const box = drawn.get(arrow.to);
    // Arrows to one box end apart, so that they can be counted.
    const all = landed.filter((each) => each.to === arrow.to);
    const y = box.y + 11 + all.indexOf(arrow) * Math.min(11, (box.height - 16) / all.length);
    const [right, isBack] = [box.x + box.width, box.x < arrow.x];
    const loop = `C${arrow.x + 40} ${arrow.y} ${arrow.x + 40} ${y} ${right + 2} ${y}m6 -4l-6 4 6 4`;
    const end = isBack ? loop : `${curve(arrow, box.x - 8, y)}h7m-6 -4l6 4-6 4`;
    return `<path class="${arrow.isNew ? "by-changed" : ""}" d="${arrow.path}${end}"/>`;
  });
  for (const box of drawn.values()) box.node.style.translate = `${box.x}px ${box.y}px`;
  const width = x - (hasCycle ? 12 : 47);
  const zoom = Math.max(0.75, Math.min(1, picture.clientWidth / width));
  Object.assign(sheet.style, { width: `${width}px`, height: `${bottom}px`, zoom });
  sheet.insertAdjacentHTML("beforeend", `<svg aria-hidden="true">${paths.join("")}</svg>`);
  picture.scrollTo(scrollLeft, scrollTop);
  reveal(picture, sheet.querySelector(":not(.by-names) > * > * > .by-changed") ?? sheet.querySelector(".by-changed"));
  const notes = [];
  if (hasCycle) notes.push("Some arrows go round in a cycle. The picture is cut there: each object is drawn once.");
  if ([...column.keys()].some((id) => state.boxes[id][3])) notes.push("The picture is cut at each …, since there is too much to draw.");
  return { changes: changes.length ? ` Changed: ${changes.slice(0, 6).join(", ")}.` : "", notes };
}

function curve(from, x, y) {
  return `C${(from.x + x) / 2} ${from.y} ${(from.x + x) / 2} ${y} ${x} ${y}`;
}
