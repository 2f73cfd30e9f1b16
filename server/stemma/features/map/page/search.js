// Finding parts and functions by name.

const RESULTS_SHOWN = 30;

function find(text) {
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  const last = words.at(-1);
  const closeness = (item) => {
    const name = item.name.toLowerCase();
    if (name === last || name.endsWith(`.${last}`)) return 0;
    if (
      name
        .split(/[., ]+/)
        .at(-1)
        .startsWith(last)
    )
      return 1;
    return name.includes(last) ? 2 : 3;
  };
  return [...partsById.values(), ...whole.members]
    .filter((item) =>
      words.every((word) => (item.target ?? item.name).toLowerCase().includes(word)),
    )
    .map((item) => ({ item, closeness: closeness(item), use: item.callers?.length ?? 0 }))
    .sort((a, b) => a.closeness - b.closeness || b.use - a.use)
    .map(({ item }) => item);
}

function attachSearch(input, results) {
  const list = () => {
    results.hidden = !input.value.trim();
    if (results.hidden) return;
    const found = find(input.value);
    const row = (item) =>
      item.target ? symbolRow(item, item.path) : partRow(item, counted(item.size, "definition"));
    results.replaceChildren(...found.slice(0, RESULTS_SHOWN).map(row));
    if (!found.length) results.append(element("p", "", "Nothing on this map has that name."));
    if (found.length > RESULTS_SHOWN) {
      results.append(
        element("p", "", `${found.length - RESULTS_SHOWN} more; add a word to narrow it.`),
      );
    }
  };
  input.addEventListener("input", list);
  input.addEventListener("focus", list);
  input.parentElement.addEventListener("keydown", (event) => {
    const stops = [input, ...results.querySelectorAll("button")];
    const at = stops.indexOf(event.target);
    if (event.key === "ArrowDown") stops[at + 1]?.focus();
    else if (event.key === "ArrowUp") stops[at - 1]?.focus();
    else if (event.key === "Enter" && at === 0 && !results.hidden) stops[1]?.click();
    else if (event.key === "Escape") close();
    else return event.stopPropagation();
    event.preventDefault();
    event.stopPropagation();
  });
  const close = () => {
    results.hidden = true;
    input.blur();
  };
  document.addEventListener("click", (event) => event.target === input || close());
}
