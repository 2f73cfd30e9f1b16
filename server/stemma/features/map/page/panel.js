// The facts about the part or function on show, and the legend.

const ROWS_SHOWN = 6;
const STATES = {
  fresh: "no sign of staleness",
  drifting: "changed since it was described",
  stale: "stale",
};

function describePart(part) {
  const stale = part.members
    .filter((symbol) => symbol.staleness > 0)
    .sort((a, b) => b.staleness - a.staleness);
  const files = new Set(part.members.map((symbol) => symbol.path));
  const where = files.size === 1 ? [...files][0] : counted(files.size, "file");
  const called = neighbours(part, "callees");
  const further = part.reaches.filter((id) => partsById.has(id) && !part.calls[id]);
  return [
    element("h2", "", ...breakable(part.name)),
    element("p", "", `${counted(part.size, "definition")} in `, ...breakable(where)),
    part.planar && element("p", "", "Its calls can be drawn without crossings."),
    section(part === whole ? "Most called" : "Most called from outside", entrances(part), (pair) =>
      symbolRow(...pair),
    ),
    section("Stalest", stale, (symbol) => symbolRow(symbol, symbol.staleness.toFixed(2))),
    section("Calls", called, (pair) => partRow(...pair)),
    section("Called by", neighbours(part, "callers"), (pair) => partRow(...pair)),
    section("May also reach", further, (id) => partRow(partsById.get(id))),
    part.tangle && describeTangle(part.tangle),
    section(
      "Tangles",
      part.tangled.filter((inner) => inner !== part),
      (inner) => partRow(inner),
    ),
    ...part.cycles.map((cycle) => section("Cycle", cycle, (index) => symbolRow(symbols[index]))),
  ];
}

function describeTangle({ kind, corners }) {
  const made = section(`Tangle (${kind})`, corners, (index) => symbolRow(symbols[index]));
  made.firstChild.after(element("p", "", "The calls between these cross however they are drawn."));
  return made;
}

function describeSymbol(symbol) {
  const { part, label, staleness } = symbol;
  const calls = (title, list) =>
    section(
      title,
      [...list].sort((a, b) => b.confidence - a.confidence),
      (call) =>
        symbolRow(call.symbol, isSure(call) ? "" : `${Math.round(100 * call.confidence)}% sure`),
    );
  const isBeyond = (other) =>
    other !== symbol && other.label.every((number, at) => number >= label[at]);
  const state = staleness > 0 ? `Staleness ${staleness.toFixed(2)}: ${STATES[symbol.state]}.` : "";
  return [
    element("h2", "code", ...breakable(symbol.name)),
    element("p", "code place", ...breakable(`${symbol.path}:${symbol.line}`)),
    state && element("p", symbol.state, element("i", "dot"), state),
    calls("Called by", symbol.callers),
    calls("Calls", symbol.callees),
    label &&
      section("Reaches in this part", part.members.filter(isBeyond), (other) => symbolRow(other)),
  ];
}

function section(title, items, row) {
  if (!items.length) return null;
  const made = element(
    "section",
    "",
    element("h3", "", title),
    ...items.slice(0, ROWS_SHOWN).map(row),
  );
  const rest = items.slice(ROWS_SHOWN);
  const showRest = (event) => event.currentTarget.replaceWith(...rest.map(row));
  if (rest.length)
    made.append(button("row more", showRest, `${rest.length.toLocaleString("en")} more`));
  return made;
}

function legend(part) {
  const key = (className, mark, text) => element("span", className, element("i", mark), text);
  const states = Object.entries(STATES).map(([state, text]) => key(state, "dot", text));
  const note = data.is_measuring
    ? "Staleness is still being measured; open the map again later."
    : !hasHistory && "Staleness was not measured.";
  return [
    ...(hasHistory ? states : []),
    note && element("span", "", note),
    key("", "line", part.isLeaf ? "calls" : "strongest calls; point at a part for all"),
    part.isLeaf && key("", "line unsure", "may call"),
    part.isLeaf && part.tangle && key("", "line tangled", "tangle"),
  ];
}
