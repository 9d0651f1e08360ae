// Sort a table by the `data-value` of a column's cells. Cells without a value always go last.
document.querySelectorAll("table.sortable").forEach((table, index) => {
  const key = `sort-${table.id || index + 1}`;
  const headings = [...table.querySelectorAll("thead th[data-column]")];

  const sort = (heading, direction) => {
    const isText = heading.classList.contains("text");
    const value = (row) => row.cells[heading.cellIndex].dataset.value;
    const compare = (first, second) => {
      if (isText) return direction * value(first).localeCompare(value(second));
      const [a, b] = [Number(value(first)), Number(value(second))];
      return Number.isNaN(a) - Number.isNaN(b) || direction * (a - b) || 0;
    };
    for (const other of headings) other.ariaSort = null;
    heading.ariaSort = direction > 0 ? "ascending" : "descending";
    // From the first order, so that ties fall the same way after a reload.
    table.tBodies[0].append(...[...rows].sort(compare));
  };

  const rows = [...table.tBodies[0].rows];
  for (const heading of headings) {
    const { column } = heading.dataset;
    heading.querySelector("button").addEventListener("click", () => {
      const direction = heading.ariaSort === "ascending" ? -1 : 1;
      sort(heading, direction);
      pageState.set(key, direction > 0 ? column : `-${column}`);
    });
    if (pageState.get(key) === column) sort(heading, 1);
    if (pageState.get(key) === `-${column}`) sort(heading, -1);
  }
});
