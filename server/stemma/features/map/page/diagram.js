// Draws the inside of one part: its parts, or its functions.

const CARD = { narrowest: 160, widest: 190, usualHeight: 90, between: 56, gap: 36 };
const CHIP = { narrowest: 136, widest: 230, usualHeight: 38, between: 40, gap: 16 };
const MARGIN = 24;
const WIDEST_GAP = 110;

function drawPart(stage, part, chosen) {
  const { boxes, arrows } = part.isLeaf ? symbolDiagram(part, chosen) : partDiagram(part);
  const linked = new Set(arrows.flatMap(({ from, to }) => [from, to]));
  const loose = boxes.filter((box) => !linked.has(box));
  stage.replaceChildren();
  if (linked.size)
    drawLinked(
      stage,
      boxes.filter((box) => linked.has(box)),
      arrows,
      part.isLeaf ? CHIP : CARD,
    );
  if (loose.length) {
    const grid = element("div", "loose", ...loose.map((box) => box.element));
    stage.append(
      element("section", "", element("h3", "", "No sure calls to or from the others here"), grid),
    );
  }
}

function partDiagram(outer) {
  const boxes = new Map(outer.parts.map((part) => [part.id, { element: card(part) }]));
  const arrows = outer.parts.flatMap((part) =>
    Object.entries(part.calls).map(([id, weight]) => ({
      from: boxes.get(part.id),
      to: boxes.get(id),
      weight,
    })),
  );
  const heaviest = Math.max(...arrows.map((arrow) => arrow.weight), 8);
  for (const arrow of arrows) arrow.width = 1 + 4 * Math.sqrt(arrow.weight / heaviest);
  markMinor(arrows, heaviest / 8);
  return { boxes: [...boxes.values()], arrows };
}

/**
 * Most parts call most others a little. So of each pair only the stronger direction shows at first,
 * and only if it is among the two strongest of its caller, or the first of either part.
 */
function markMinor(arrows, least) {
  const shown = [];
  for (const arrow of [...arrows].sort((a, b) => b.weight - a.weight)) {
    const { from, to, weight } = arrow;
    const stronger = shown.filter((other) => other.from === from);
    const isLeading = weight >= least && stronger.length < 2;
    const isFirst = [from, to].some(
      (box) => !shown.some((other) => other.from === box || other.to === box),
    );
    const isAnswer = shown.some((other) => other.from === to && other.to === from);
    arrow.isMinor = isAnswer || !(isLeading || isFirst);
    if (!arrow.isMinor) shown.push(arrow);
  }
}

function card(part) {
  const stale = inState(part, "stale").length;
  const facts = element("span", "facts", element("span", "", counted(part.size, "definition")));
  if (stale) facts.append(element("span", "warning", `${stale} stale`));
  const name = element("span", "title", element("span", "id", part.id), ...breakable(part.name));
  const made = button("card", () => go(part), name, facts, hasHistory && stalenessBar(part));
  made.style.setProperty("--stale", `${Math.round(Math.min(60 * (stale / part.size), 30))}%`);
  made.title = part.name;
  return made;
}

function symbolDiagram(part, chosen) {
  const homes = part.members.map(homeOf);
  const isCommon = (home) => homes.filter((other) => other === home).length > 0.8 * homes.length;
  const commonHome = homes.find((home) => part.name.includes(home) && isCommon(home));
  const boxes = new Map(
    part.members.map((symbol) => [symbol, { element: chip(symbol, commonHome) }]),
  );
  boxes.get(chosen)?.element.classList.add("chosen");
  for (const index of part.tangle?.corners ?? [])
    boxes.get(symbols[index]).element.classList.add("corner");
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

function homeOf(symbol) {
  return symbol.kind === "module" ? "top level of" : symbol.owner.slice(0, -1) || symbol.file;
}

function chip(symbol, commonHome) {
  const home = homeOf(symbol) !== commonHome && element("span", "owner", homeOf(symbol));
  const name = element("span", "title code", ...breakable(symbol.ownName));
  const made = button(`chip ${symbol.state}`, () => choose(symbol), home, name);
  made.title = `${symbol.target}:${symbol.line}`;
  return made;
}

function drawLinked(stage, boxes, arrows, sizes) {
  const svg = svgElement("svg", { "aria-hidden": true });
  const board = element("div", "board", svg, ...boxes.map((box) => box.element));
  stage.append(board);
  const room = stage.clientWidth - 2 * MARGIN - WIDEST_BULGE / 2;
  const mostColumns = Math.max(
    1,
    Math.floor((room + sizes.between) / (sizes.narrowest + sizes.between)),
  );
  const mostRows = Math.floor(stage.clientHeight / (sizes.usualHeight + sizes.gap));
  const count = assignColumns(boxes, arrows, { mostColumns, mostRows });
  const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
  const width = clamp(
    (room + sizes.between) / count - sizes.between,
    sizes.narrowest,
    sizes.widest,
  );
  const step = width + clamp((room - count * width) / count, sizes.between, WIDEST_GAP);
  for (const box of boxes) place(box.element, { left: box.column * step, width });
  for (const box of boxes) box.height = box.element.offsetHeight;
  const height = assignHeights(boxes, arrows, count, sizes.gap);
  for (const box of boxes) place(box.element, { top: box.y - box.height / 2 });
  place(board, { width: (count - 1) * step + width, height });
  spreadPorts(boxes, arrows);
  for (const arrow of arrows) svg.append((arrow.element = drawArrow(arrow, step, width)));
  lightOnHover(board, boxes, arrows);
}

function place(element, lengths) {
  for (const [name, pixels] of Object.entries(lengths)) element.style[name] = `${pixels}px`;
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
    for (const event of ["pointerenter", "focus"])
      box.element.addEventListener(event, () => light(box));
    for (const event of ["pointerleave", "blur"])
      box.element.addEventListener(event, () => light(chosen));
  }
  light(chosen);
}
