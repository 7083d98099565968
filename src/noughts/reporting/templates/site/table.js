// A class's table. A heading sorts by its column, and a second press turns the order round.

const ROWS = [...document.querySelectorAll("#class tbody")]; // each with its remark, if any
const COLLATOR = new Intl.Collator("en", { numeric: true });
const HEADINGS = [...document.querySelectorAll("#class thead th")];

// As the address has it: the name of a column, after a minus sign if the greatest comes first.
function currentSort() {
  const heading = HEADINGS.find((heading) => heading.ariaSort);
  return heading && `${heading.ariaSort === "descending" ? "-" : ""}${heading.dataset.name}`;
}

// Cells with nothing to sort by stay last, and equal ones stay in the order of the files.
function sortBy(sort) {
  const heading = HEADINGS.find((heading) => heading.dataset.name === sort?.replace(/^-/, ""));
  if (!heading) return;
  const sign = sort.startsWith("-") ? -1 : 1;
  const key = (row) => row.rows[0].cells[heading.cellIndex].dataset.key;
  for (const other of HEADINGS) other.ariaSort = null;
  heading.ariaSort = sign === 1 ? "ascending" : "descending";
  const order = (a, b) => !key(a) - !key(b) || sign * COLLATOR.compare(key(a), key(b));
  ROWS[0].parentElement.append(...[...ROWS].sort(order));
}

function markRow(id) {
  for (const row of ROWS) row.ariaCurrent = row.dataset.id === id ? "true" : null;
}

function listenToTable(sorted) {
  for (const heading of HEADINGS) {
    heading.querySelector("button").addEventListener("click", () => {
      sortBy(`${heading.ariaSort === "ascending" ? "-" : ""}${heading.dataset.name}`);
      sorted();
    });
  }
  for (const row of ROWS) {
    row.addEventListener("click", (event) => {
      if (!event.target.closest("a") && getSelection().isCollapsed) row.querySelector("a").click();
    });
  }
}
