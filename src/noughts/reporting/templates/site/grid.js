// Shows a board of squares, with its layers side by side. text.js does the same for other games.

const SQUARES = [null, ...document.querySelectorAll(".square")];
const AREA = BOARD.rows * BOARD.columns;
const HAS_NAMES = BOARD.rows === 3 && BOARD.columns === 3 && !BOARD.gravity;
const PLACES = [
  ...["top left", "top middle", "top right"],
  ...["middle left", "centre", "middle right"],
  ...["bottom left", "bottom middle", "bottom right"],
];

const layerOf = (square) => Math.floor((square - 1) / AREA);
const rowOf = (square) => Math.floor((square - 1) / BOARD.columns) % BOARD.rows;
const columnOf = (square) => (square - 1) % BOARD.columns;
const numberOf = (square) => (BOARD.gravity ? columnOf(square) + 1 : square);

function marksAfter(squares) {
  const marks = Array(SQUARES.length).fill("");
  squares.forEach((square, ply) => (marks[square] = markAt(ply)));
  return marks;
}

function drawSquare(square, view) {
  const grid = HAS_NAMES ? PLACES[(square - 1) % AREA] : `row ${rowOf(square) + 1}, column ${columnOf(square) + 1}`;
  const layer = BOARD.layers > 1 && `layer ${layerOf(square) + 1}`;
  SQUARES[square].dataset.mark = view.mark;
  drawMove(SQUARES[square], [`Square ${square}`, layer, grid, view.mark || "empty"], view);
}

function strikePath(line) {
  const [start, end] = [line[0], line.at(-1)].map((square) => [columnOf(square), rowOf(square)]);
  return `M${start} L${end}`;
}

// A line through several layers can't be struck out, so its squares are only outlined.
function drawSquares(game) {
  const [marks, viewOf] = [marksAfter(game.squares), viewsOf(game)];
  const lines = BOARD.lines.filter((line) => line.every((s) => marks[s] && marks[s] === marks[line[0]]));
  for (let square = 1; square < SQUARES.length; square++) {
    const lined = lines.flat().includes(square);
    drawSquare(square, { ...viewOf.agent(square), ...viewOf.visitor(square), mark: marks[square], lined });
  }
  document.querySelectorAll(".strike path").forEach((path, layer) => {
    const within = lines.filter((line) => line.every((square) => layerOf(square) === layer));
    path.setAttribute("d", within.map(strikePath).join(" "));
  });
}

function thumbnail({ squares }, slip) {
  const cells = marksAfter(squares.slice(0, slip.ply)).map((mark, square) => {
    const verdict = square === slip.tried ? "wrong" : slip.right.includes(square) ? "right" : "";
    return element("i", { className: verdict }, mark);
  });
  const layers = Array.from({ length: BOARD.layers }, (_, layer) => cells.slice(1 + layer * AREA, 1 + (layer + 1) * AREA));
  return layers.map((layer) => element("span", { className: "thumbnail" }, ...layer));
}

// Left and right go on into the next layer.
function neighbour(button, [down, right]) {
  const square = SQUARES.indexOf(button);
  const row = within(rowOf(square) + down, BOARD.rows);
  const along = within(layerOf(square) * BOARD.columns + columnOf(square) + right, BOARD.layers * BOARD.columns);
  return SQUARES[Math.floor(along / BOARD.columns) * AREA + row * BOARD.columns + (along % BOARD.columns) + 1];
}

const VIEW = {
  draw: drawSquares,
  thumbnail,
  neighbour,
  buttons: () => SQUARES.slice(1),
  nameOf: (position, square) => String(numberOf(square)),
  quoted: (name) => name,
  order: (a, b) => numberOf(a) - numberOf(b), // with gravity, a column's squares are one move
  unit: BOARD.gravity ? "column" : "square",
  taken: BOARD.gravity ? "full" : "taken",
  take: "take",
  took: "took",
  joint: "",
  rules: BOARD.rules,
};
