"use strict";
// The map's JSON, with indexes turned into references.

const data = JSON.parse(document.getElementById("data").textContent);
const hasHistory = data.symbols[0].staleness !== null;
const partsById = new Map();

const symbols = data.symbols.map((symbol) => ({
  ...symbol,
  ...namesOf(symbol),
  state: stateOf(symbol.staleness),
  callers: [],
  callees: [],
}));

for (const [caller, callee, confidence] of data.calls) {
  symbols[caller].callees.push({ symbol: symbols[callee], confidence });
  symbols[callee].callers.push({ symbol: symbols[caller], confidence });
}

const whole = linkPart(data.tree, null);
const symbolsByTarget = new Map(whole.members.map((symbol) => [symbol.target, symbol]));

/** The `name` is its `owner`, if it has one, and then its `ownName`. */
function namesOf({ target, path }) {
  const file = path.split("/").slice(-2).join("/");
  const qualname = target.slice(path.length + 2);
  const dot = qualname.lastIndexOf(".") + 1;
  return {
    file,
    name: qualname || file,
    owner: qualname.slice(0, dot),
    ownName: qualname.slice(dot) || file,
  };
}

function stateOf(staleness) {
  if (staleness === null) return "unknown";
  if (staleness >= data.stale_from) return "stale";
  return staleness > 0 ? "drifting" : "fresh";
}

function linkPart(part, parent) {
  partsById.set(part.id, part);
  part.parent = parent;
  part.isLeaf = part.parts.length === 0;
  part.members = part.isLeaf
    ? part.symbols.map((index, at) =>
        Object.assign(symbols[index], { part, label: part.labels?.[at] }),
      )
    : part.parts.flatMap((inner) => linkPart(inner, part).members);
  part.tangled = [...(part.tangle ? [part] : []), ...part.parts.flatMap((inner) => inner.tangled)];
  return part;
}

function trailTo(part) {
  return part ? [...trailTo(part.parent), part] : [];
}

function isSure(call) {
  return call.confidence >= data.sure_from;
}

function inState(part, state) {
  return part.members.filter((symbol) => symbol.state === state);
}

/** The part's symbols that the rest of the code calls most, each with its number of callers. */
function entrances(part) {
  const inside = new Set(part.members);
  const isFromOutside = (call) => isSure(call) && (part === whole || !inside.has(call.symbol));
  return ranked(
    part.members.map((symbol) => [symbol, symbol.callers.filter(isFromOutside).length]),
  );
}

/** The parts on the other end of a part's "callers" or "callees", each with its number of calls. */
function neighbours(part, direction) {
  const around = new Set(trailTo(part));
  const counts = new Map();
  for (const call of part.members.flatMap((symbol) => symbol[direction]).filter(isSure)) {
    const other = trailTo(call.symbol.part).find((outer) => !around.has(outer));
    if (other && other.parent !== part) counts.set(other, (counts.get(other) ?? 0) + 1);
  }
  return ranked([...counts]);
}

function ranked(pairs) {
  return pairs.filter(([, count]) => count > 0).sort((a, b) => b[1] - a[1]);
}
