// Places boxes in columns so that calls run from left to right, and few cross.

const LANE = 7; // The height kept free for arrows that pass through a column.
const SWEEPS = 12;

/** Gives each box its `column`, and returns how many there are. */
function assignColumns(boxes, arrows, { mostColumns, mostRows }) {
  const order = callersFirst(boxes, arrows);
  order.forEach((box, rank) => Object.assign(box, { rank, before: [], after: [] }));
  for (const { from, to, isMinor } of arrows) {
    if (isMinor || from.rank > to.rank) continue;
    from.after.push(to);
    to.before.push(from);
  }
  for (const box of order) {
    box.column = box.depth = Math.max(0, ...box.before.map((other) => other.depth + 1));
  }
  for (const box of [...order].reverse()) {
    if (box.after.length <= box.before.length) continue;
    box.column = Math.min(...box.after.map((other) => other.column)) - 1;
  }
  const rows = (column) => boxes.filter((box) => box.column === column).length;
  if (boxes.some((box) => box.column >= mostColumns || rows(box.column) > mostRows)) {
    const count = Math.min(mostColumns, boxes.length);
    order.sort((a, b) => a.depth - b.depth || a.column - b.column);
    order.forEach((box, at) => (box.column = Math.floor((at * count) / boxes.length)));
  }
  return Math.max(...boxes.map((box) => box.column)) + 1;
}

/**
 * Gives each box the `y` of its middle, and each arrow its `route`: its two boxes and the lanes
 * between them, from left to right. Returns the height of it all.
 */
function assignHeights(boxes, arrows, count, gap) {
  const all = [...boxes, ...routeArrows(arrows)];
  const columns = Array.from({ length: count }, (_, at) => all.filter((box) => box.column === at));
  for (const box of all) box.ties = [];
  for (const { route, isMinor } of arrows) {
    route.slice(1).forEach((box, at) => {
      if (!isMinor || box.isLane) box.ties.push(route[at]);
      if (!isMinor || route[at].isLane) route[at].ties.push(box);
    });
  }
  for (const column of columns) stack(column, () => 0, gap);
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    for (const column of sweep % 2 ? [...columns].reverse() : columns) stack(column, pull, gap);
  }
  const top = Math.min(...all.map((box) => box.y - box.height / 2));
  for (const box of all) box.y -= top;
  return Math.max(...all.map((box) => box.y + box.height / 2));
}

/** An order in which little weight points backwards (the greedy rule of Eades, Lin and Smyth). */
function callersFirst(boxes, arrows) {
  const left = new Set(boxes);
  const [front, back] = [[], []];
  while (left.size) {
    const flows = new Map([...left].map((box) => [box, { box, out: 0, in: 0 }]));
    for (const { from, to, weight } of arrows) {
      if (!left.has(from) || !left.has(to)) continue;
      flows.get(from).out += weight;
      flows.get(to).in += weight;
    }
    const all = [...flows.values()].sort((a, b) => b.out - b.in - (a.out - a.in));
    const sink = all.find((flow) => !flow.out);
    const { box } = sink ?? all.find((flow) => !flow.in) ?? all[0];
    (sink ? back : front).push(box);
    left.delete(box);
  }
  return [...front, ...back.reverse()];
}

/** Arrows to the same box share their lanes. Returns the lanes. */
function routeArrows(arrows) {
  const lanes = new Map();
  for (const arrow of arrows) {
    const { from, to } = arrow;
    const [first, last] = from.column <= to.column ? [from, to] : [to, from];
    arrow.route = [first];
    for (let column = first.column + 1; column < last.column; column++) {
      const key = `${column} ${to.rank} ${arrow.isMinor}`;
      if (!lanes.has(key))
        lanes.set(key, { column, height: arrow.isMinor ? 1 : LANE, isLane: true });
      arrow.route.push(lanes.get(key));
    }
    arrow.route.push(last);
  }
  return [...lanes.values()];
}

function pull(box) {
  return box.ties.length
    ? box.ties.reduce((sum, other) => sum + other.y, 0) / box.ties.length
    : box.y;
}

/** Moves a column's boxes as near to where they are wanted as they can be without overlap. */
function stack(column, wanted, gap) {
  for (const box of column) box.wanted = wanted(box);
  column.sort((a, b) => a.wanted - b.wanted);
  const runs = [];
  let offset = 0;
  for (const box of column) {
    const room = box.height + (box.isLane ? 0 : gap);
    box.offset = offset + room / 2;
    offset += room;
    let run = { boxes: [box], sum: box.wanted - box.offset };
    while (runs.length && runs.at(-1).sum / runs.at(-1).boxes.length > run.sum / run.boxes.length) {
      const above = runs.pop();
      run = { boxes: [...above.boxes, ...run.boxes], sum: above.sum + run.sum };
    }
    runs.push(run);
  }
  for (const { boxes, sum } of runs)
    for (const box of boxes) box.y = sum / boxes.length + box.offset;
}
