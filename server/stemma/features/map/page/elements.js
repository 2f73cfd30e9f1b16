// Small pieces of the page. Names come from other people's code, so they only ever become text.

const editor = typeof acquireVsCodeApi === "function" ? acquireVsCodeApi() : null;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

function button(className, action, ...children) {
  const made = element("button", className, ...children);
  made.addEventListener("click", action);
  return made;
}

function svgElement(tag, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

function counted(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/** A name that wraps at its spaces, and if that is not enough, between its own words. */
function breakable(name) {
  const pieces = (word) =>
    word
      .split(/(?<=[./]|[^_]_)(?!_)|(?<=[a-z])(?=[A-Z])/)
      .flatMap((piece) => [piece, element("wbr")]);
  return name
    .split(" ")
    .flatMap((word) => [element("span", "word", ...pieces(word)), " "])
    .slice(0, -1);
}

function symbolRow(symbol, note) {
  const name = [
    element("span", "owner code", symbol.owner),
    element("span", "name code", symbol.ownName),
  ];
  const row = button(`row ${symbol.state}`, () => choose(symbol), element("i", "dot"), ...name);
  row.append(element("span", "note", note && String(note)));
  row.title = `${symbol.target}:${symbol.line}`;
  row.disabled = !symbol.part;
  return row;
}

function partRow(part, note) {
  const row = button("row", () => go(part), element("span", "id", part.id));
  row.append(element("span", "name", part.name), element("span", "note", note && String(note)));
  row.title = part.name;
  return row;
}

function stalenessBar(part) {
  const bar = element("span", "bar");
  for (const state of ["stale", "drifting", "fresh"]) {
    const count = inState(part, state).length;
    if (count) bar.appendChild(element("i", state)).style.flexGrow = count;
  }
  return bar;
}
