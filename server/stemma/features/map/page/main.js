// Moving about. The address holds the part or function on show, so that Back and links work.

const byId = (id) => document.getElementById(id);
let view = { part: whole };

function go(part, symbol) {
  show(part, symbol);
  // An editor's webview has no address bar, and may refuse to change its address.
  if (!editor) history.pushState(null, "", `#${encodeURIComponent(symbol?.target ?? part.id)}`);
}

function choose(symbol) {
  go(symbol.part, symbol);
  editor?.postMessage({ type: "open", root: data.root, path: symbol.path, line: symbol.line });
}

function show(part, symbol) {
  const fill = (id, children) => byId(id).replaceChildren(...children.filter(Boolean));
  const stage = byId("stage");
  const scrolled = part === view.part ? stage.scrollTop : 0;
  view = { part, symbol };
  fill(
    "trail",
    trailTo(part).map((outer) => button("", () => go(outer), outer.name)),
  );
  fill("panel", symbol ? describeSymbol(symbol) : describePart(part));
  fill("legend", legend(part));
  drawPart(stage, part, symbol);
  byId("panel").scrollTop = 0;
  stage.scrollTop = scrolled;
  stage.querySelector(".chosen")?.scrollIntoView({ block: "nearest" });
}

function showAddress() {
  const address = new URLSearchParams(`at=${location.hash.slice(1)}`).get("at");
  const symbol = symbolsByTarget.get(address);
  show(symbol?.part ?? partsById.get(address) ?? whole, symbol);
}

document.addEventListener("keydown", (event) => {
  if (event.key === "/") {
    event.preventDefault();
    byId("search").select();
  } else if (event.key === "Escape" && (view.symbol || view.part.parent)) {
    go(view.symbol ? view.part : view.part.parent);
  }
});
addEventListener("popstate", showAddress);
addEventListener("resize", () => show(view.part, view.symbol));
attachSearch(byId("search"), byId("results"));
showAddress();
