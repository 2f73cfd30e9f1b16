// Draws an arrow along its route.

const WIDEST_BULGE = 44; // Of an arrow between two boxes of one column.

/** Lets the arrows at one side of a box meet it at different heights, unless they share a lane. */
function spreadPorts(boxes, arrows) {
  const sides = new Map(boxes.map((box) => [box, { left: [], right: [] }]));
  for (const arrow of arrows) {
    const { route, from, to } = arrow;
    const last = route.length - 1;
    arrow.heights = route.map((box) => box.y);
    sides.get(route[0]).right.push({ arrow, at: 0, toward: route[1] });
    const side = from.column === to.column ? "right" : "left";
    sides.get(route[last])[side].push({ arrow, at: last, toward: route[last - 1] });
  }
  for (const [box, { left, right }] of sides) {
    for (const ends of [left, right]) {
      const portOf = (end) => (end.toward.isLane ? end.toward : end);
      const ports = [...new Set(ends.sort((a, b) => a.toward.y - b.toward.y).map(portOf))];
      const spacing = Math.min(11, (box.height - 12) / ports.length);
      for (const end of ends) {
        end.arrow.heights[end.at] +=
          (ports.indexOf(portOf(end)) - (ports.length - 1) / 2) * spacing;
      }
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
    const bulge = Math.min(16 + Math.abs(heights[at] - heights[0]) / 8, WIDEST_BULGE);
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
    svgElement("polygon", {
      points: `${tip.x},${tip.y} ${base},${tip.y - wing} ${base},${tip.y + wing}`,
    }),
  );
  return group;
}
