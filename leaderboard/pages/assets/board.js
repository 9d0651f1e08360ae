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

  // Each word may stand anywhere in the name, and punctuation is ignored: "granite 350" finds granite-4.0-350m.
  const letters = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

  const applyFilters = () => {
    const words = search.value.split(/[\s/_-]+/).map(letters);
    for (const row of document.querySelectorAll("tr[data-model]")) {
      const selected = ASPECTS.every((name, index) => [row.dataset[name], ""].includes(selects[index].value));
      row.hidden = !(selected && words.every((word) => letters(row.dataset.model).includes(word)));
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
    for (const control of [search, ...selects]) {
      const name = control.id.replace("filter-", "");
      control.value = pageState.get(name);
      if (control.selectedIndex < 0) control.value = "";
      control.addEventListener("input", () => {
        pageState.set(name, control.value);
        applyFilters();
      });
    }
    for (const button of taskButtons) {
      button.addEventListener("click", () => {
        pageState.set("map", button.value);
        showTask(button.value);
      });
    }
    for (const map of maps) map.addEventListener("keydown", moveFocus);
    applyFilters();
    showTask((taskButtons.find((button) => button.value === pageState.get("map")) ?? taskButtons[0]).value);
  }
}
