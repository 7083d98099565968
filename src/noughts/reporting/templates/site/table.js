// A class's table. A heading sorts by its column, and a second press turns the order round.

const ROWS = [...document.querySelectorAll("#class tbody")]; // each with its remark, if any
const COLLATOR = new Intl.Collator("en", { numeric: true });

// Cells with nothing to sort by stay last, and equal ones stay in the order of the files.
function sortBy(heading) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  const key = (row) => row.rows[0].cells[heading.cellIndex].dataset.key;
  for (const other of heading.parentElement.cells) other.ariaSort = null;
  heading.ariaSort = sign === 1 ? "ascending" : "descending";
  const order = (a, b) => !key(a) - !key(b) || sign * COLLATOR.compare(key(a), key(b));
  ROWS[0].parentElement.append(...[...ROWS].sort(order));
}

function markRow(id) {
  for (const row of ROWS) row.ariaCurrent = row.dataset.id === id ? "true" : null;
}

function listenToTable() {
  for (const button of document.querySelectorAll("#class thead button")) {
    button.addEventListener("click", () => sortBy(button.closest("th")));
  }
  for (const row of ROWS) {
    row.addEventListener("click", (event) => {
      if (!event.target.closest("a") && getSelection().isCollapsed) row.querySelector("a").click();
    });
  }
}
