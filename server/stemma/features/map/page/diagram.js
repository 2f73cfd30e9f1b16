// Draws the inside of one part: its parts, or its functions.

const CARD = { narrowest: 164, widest: 230, between: 52, gap: 22 };
const CHIP = { narrowest: 136, widest: 250, between: 38, gap: 8 };
const MARGIN = 24;
const MOST_ARROWS = 2; // From one part. The others appear while the pointer is on it.

function drawPart(stage, part, chosen) {
  const { boxes, arrows } = part.isLeaf ? symbolDiagram(part, chosen) : partDiagram(part);
  const linked = new Set(arrows.flatMap(({ from, to }) => [from, to]));
  const loose = boxes.filter((box) => !linked.has(box));
  stage.replaceChildren();
  if (linked.size) drawLinked(stage, boxes.filter((box) => linked.has(box)), arrows, part.isLeaf ? CHIP : CARD);
  if (loose.length) {
    const grid = element("div", "loose", ...loose.map((box) => box.element));
    stage.append(element("section", "", element("h3", "", "No known calls to or from the others here"), grid));
  }
}

function partDiagram(outer) {
  const boxes = new Map(outer.parts.map((part) => [part.id, { element: card(part) }]));
  const arrows = outer.parts.flatMap((part) =>
    ranked(Object.entries(part.calls)).map(([id, weight], rank) => ({
      from: boxes.get(part.id),
      to: boxes.get(id),
      weight,
      isMinor: rank >= MOST_ARROWS,
    })),
  );
  const heaviest = Math.max(...arrows.map((arrow) => arrow.weight), 8);
  for (const arrow of arrows) arrow.width = 1 + 4 * Math.sqrt(arrow.weight / heaviest);
  for (const box of boxes.values()) {
    const [strongest] = arrows.filter(({ to }) => to === box).sort((a, b) => b.weight - a.weight);
    if (strongest) strongest.isMinor = false;
  }
  return { boxes: [...boxes.values()], arrows };
}

function card(part) {
  const stale = inState(part, "stale").length;
  const facts = element("span", "facts", element("span", "", counted(part.size, "definition")));
  if (stale) facts.append(element("span", "warning", `${stale} stale`));
  const name = element("span", "title", element("span", "id", part.id), ...breakable(part.name));
  const made = button("card", () => go(part), name, facts, stalenessBar(part));
  made.style.setProperty("--stale", `${Math.round(30 * Math.sqrt(stale / part.size))}%`);
  made.title = part.name;
  return made;
}

function symbolDiagram(part, chosen) {
  const boxes = new Map(part.members.map((symbol) => [symbol, { element: chip(symbol) }]));
  boxes.get(chosen)?.element.classList.add("chosen");
  for (const index of part.tangle?.corners ?? []) boxes.get(symbols[index]).element.classList.add("corner");
  const tangled = (part.tangle?.calls ?? []).map((pair) => pair.map((index) => symbols[index]));
  const arrows = part.members.flatMap((caller) =>
    caller.callees
      .filter((call) => boxes.has(call.symbol))
      .map((call) => ({
        from: boxes.get(caller),
        to: boxes.get(call.symbol),
        weight: call.confidence,
        width: 1.2,
        isUnsure: !isSure(call),
        isTangled: tangled.some(([a, b]) => a === caller && b === call.symbol),
      })),
  );
  return { boxes: [...boxes.values()], arrows };
}

function chip(symbol) {
  const dot = symbol.kind === "module" ? -1 : symbol.name.lastIndexOf(".");
  const owner = dot < 0 ? symbol.kind === "module" ? "module" : symbol.path.split("/").at(-1) : symbol.name.slice(0, dot);
  const name = element("span", "name code", symbol.name.slice(dot + 1));
  const made = button(`chip ${symbol.state}`, () => choose(symbol), element("span", "owner", owner), name);
  made.title = `${symbol.target}:${symbol.line}`;
  return made;
}

function drawLinked(stage, boxes, arrows, sizes) {
  const svg = svgElement("svg", { "aria-hidden": true });
  const board = element("div", "board", svg, ...boxes.map((box) => box.element));
  stage.append(board);
  const room = stage.clientWidth - 2 * MARGIN;
  const fitting = Math.max(2, Math.floor((room + sizes.between) / (sizes.narrowest + sizes.between)));
  for (const box of boxes) box.height = box.element.offsetHeight;
  const main = arrows.filter((arrow) => !arrow.isMinor);
  const { count, height } = layOut(boxes, main, { mostColumns: fitting, gap: sizes.gap });
  const share = (room + sizes.between) / count - sizes.between;
  const width = Math.min(Math.max(share, sizes.narrowest), sizes.widest);
  const step = width + Math.min(Math.max((room - count * width) / (count - 1 || 1), sizes.between), 110);
  for (const { element, column, y, height } of boxes) {
    Object.assign(element.style, { left: `${column * step}px`, top: `${y - height / 2}px`, width: `${width}px` });
  }
  Object.assign(board.style, { width: `${(count - 1) * step + width}px`, height: `${height}px` });
  for (const arrow of arrows) {
    arrow.route ??= [arrow.from, arrow.to].sort((a, b) => a.column - b.column);
  }
  spreadPorts(boxes, arrows);
  for (const arrow of arrows) svg.append((arrow.element = drawArrow(arrow, step, width)));
  lightOnHover(board, boxes, arrows);
}

/** Lets the arrows at one side of a box meet it at different heights, without crossing there. */
function spreadPorts(boxes, arrows) {
  const sides = new Map(boxes.map((box) => [box, { left: [], right: [] }]));
  for (const arrow of arrows) {
    const { route } = arrow;
    const isInColumn = arrow.from.column === arrow.to.column;
    arrow.heights = route.map((box) => box.y);
    sides.get(route[0]).right.push({ arrow, at: 0, toward: route[1].y });
    const last = route.length - 1;
    sides.get(route[last])[isInColumn ? "right" : "left"].push({ arrow, at: last, toward: route[last - 1].y });
  }
  for (const [box, { left, right }] of sides) {
    for (const ports of [left, right]) {
      const spacing = Math.min(11, (box.height - 14) / ports.length);
      ports.sort((a, b) => a.toward - b.toward);
      ports.forEach(({ arrow, at }, n) => (arrow.heights[at] += (n - (ports.length - 1) / 2) * spacing));
    }
  }
}

function drawArrow(arrow, step, width) {
  const { route, heights, to } = arrow;
  const head = 4 + arrow.width;
  const entersFromLeft = to.column > arrow.from.column;
  const tip = { x: to.column * step + (entersFromLeft ? 0 : width), y: heights[route.indexOf(to)] };
  const base = tip.x + (entersFromLeft ? -head : head);
  const edge = (box, side) => (box === to ? base : box.column * step + side * width);
  let line = `M${edge(route[0], 1)} ${heights[0]}`;
  for (let at = 1; at < route.length; at++) {
    const isInColumn = route[at].column === route[0].column;
    const [start, end] = [edge(route[at - 1], 1), edge(route[at], isInColumn ? 1 : 0)];
    const bulge = Math.min(14 + Math.abs(heights[at] - heights[0]) / 8, step - width - 4);
    const bend = isInColumn ? Math.max(start, end) + bulge : (start + end) / 2;
    line += `H${start}C${bend} ${heights[at - 1]} ${bend} ${heights[at]} ${end} ${heights[at]}`;
  }
  const group = svgElement("g", { class: "arrow" });
  group.classList.toggle("minor", Boolean(arrow.isMinor));
  group.classList.toggle("unsure", Boolean(arrow.isUnsure));
  group.classList.toggle("tangled", Boolean(arrow.isTangled));
  const wing = head * 0.6;
  group.append(
    svgElement("path", { d: line, "stroke-width": arrow.width }),
    svgElement("polygon", { points: `${tip.x},${tip.y} ${base},${tip.y - wing} ${base},${tip.y + wing}` }),
  );
  return group;
}

function lightOnHover(board, boxes, arrows) {
  const chosen = boxes.find((box) => box.element.classList.contains("chosen"));
  const light = (centre) => {
    const own = arrows.filter(({ from, to }) => from === centre || to === centre);
    const near = new Set(own.flatMap(({ from, to }) => [from, to]));
    board.classList.toggle("lit", Boolean(centre));
    for (const box of boxes) box.element.classList.toggle("near", near.has(box));
    for (const { element, from, to } of arrows) {
      element.classList.toggle("out", from === centre);
      element.classList.toggle("in", to === centre);
    }
  };
  for (const box of boxes) {
    for (const event of ["pointerenter", "focus"]) box.element.addEventListener(event, () => light(box));
    for (const event of ["pointerleave", "blur"]) box.element.addEventListener(event, () => light(chosen));
  }
  light(chosen);
}
