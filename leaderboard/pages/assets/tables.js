// Sort a table by the `data-value` of a column's cells. Cells without a value always go last.
for (const button of document.querySelectorAll("table.sortable thead button")) {
  button.addEventListener("click", () => {
    const heading = button.closest("th");
    const body = heading.closest("table").tBodies[0];
    const direction = heading.ariaSort === "ascending" ? -1 : 1;
    const isText = heading.classList.contains("text");
    const value = (row) => row.cells[heading.cellIndex].dataset.value;
    const compare = (first, second) => {
      if (isText) return direction * value(first).localeCompare(value(second));
      const [a, b] = [Number(value(first)), Number(value(second))];
      return Number.isNaN(a) - Number.isNaN(b) || direction * (a - b) || 0;
    };
    for (const other of heading.parentElement.cells) other.ariaSort = null;
    heading.ariaSort = direction > 0 ? "ascending" : "descending";
    body.append(...[...body.rows].sort(compare));
  });
}
