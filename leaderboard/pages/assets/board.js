// The front page's filters, and its heat map.
{
  const ASPECTS = ["profile", "decoding", "effort", "source"];
  const search = document.getElementById("filter-model");
  const selects = ASPECTS.map((name) => document.getElementById(`filter-${name}`));
  const maps = [...document.querySelectorAll("[data-task]")];
  const taskButtons = [...document.querySelectorAll("#heat-task button")];

  // A map is one stop for the Tab key, not thousands.
  const setTabStop = (map, link = map.querySelector("tr:not([hidden]) a")) => {
    for (const other of map.querySelectorAll("a:not([tabindex='-1'])")) other.tabIndex = -1;
    if (link) link.tabIndex = 0;
  };

  const applyFilters = () => {
    const model = search.value.trim().toLowerCase();
    for (const row of document.querySelectorAll("tr[data-model]")) {
      const selected = ASPECTS.every((name, index) => [row.dataset[name], ""].includes(selects[index].value));
      row.hidden = !(selected && row.dataset.model.toLowerCase().includes(model));
    }
    const rows = [...document.querySelectorAll("table.sortable tr[data-model]")];
    const shown = rows.filter((row) => !row.hidden).length;
    document.getElementById("filter-count").textContent = shown < rows.length ? `${shown} of ${rows.length} shown` : "";
    for (const map of maps) setTabStop(map);
  };

  const showTask = (task) => {
    for (const button of taskButtons) button.ariaPressed = button.value === task;
    for (const map of maps) map.hidden = map.dataset.task !== task;
  };

  const moveFocus = (event) => {
    const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
    const cell = event.target.closest("td");
    if (!step || !cell || event.altKey) return;
    event.preventDefault();
    const rows = [...cell.closest("tbody").rows].filter((row) => !row.hidden);
    let [row, column] = [rows.indexOf(cell.parentElement), cell.cellIndex];
    for (let next; (next = rows[(row += step[0])]?.cells[(column += step[1])]); ) {
      const link = next.querySelector("a");
      if (link) {
        setTabStop(event.currentTarget, link);
        return link.focus();
      }
    }
  };

  if (maps.length) {
    for (const control of [search, ...selects]) control.addEventListener("input", applyFilters);
    for (const button of taskButtons) button.addEventListener("click", () => showTask(button.value));
    for (const map of maps) map.addEventListener("keydown", moveFocus);
    // Going back restores the controls' values after this script has run.
    addEventListener("pageshow", () => setTimeout(applyFilters));
    applyFilters();
    showTask(taskButtons[0].value);
  }
}
