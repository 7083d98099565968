// Draws a game, and turns clicks and keys on the board into squares.

const byId = (id) => document.getElementById(id);
const SQUARES = [...document.querySelectorAll(".square")];
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

function rowAndColumn(square) {
  return [Math.floor(square / 3), square % 3];
}

function drawSquare(button, square, view) {
  button.dataset.mark = view.mark;
  button.classList.toggle("best", Boolean(view.option?.best));
  button.classList.toggle("wins", view.wins);
  button.classList.toggle("hinted", view.hinted);
  button.querySelector(".rating").textContent = view.option ? ratingText(view.option.rating) : "";
  button.setAttribute("aria-label", squareLabel(square, view));
  button.setAttribute("aria-disabled", !view.free);
}

function strikePath(line) {
  const [start, end] = [line[0], line.at(-1)].map((square) => rowAndColumn(square).reverse());
  return `M${start} L${end}`;
}

function drawBoard(game) {
  const [marks, options, lines] = [marksOn(game), lastOptions(game), winningLines(game)];
  SQUARES.forEach((button, square) =>
    drawSquare(button, square, {
      mark: marks[square],
      option: options.find((option) => option.square === square),
      wins: lines.flat().includes(square),
      hinted: nextOnLine(game) === square,
      free: moveTo(game, square) !== undefined,
    }),
  );
  byId("strike").setAttribute("d", lines.map(strikePath).join(" "));
  byId("board").dataset.outcome = outcome(game) ?? "";
  byId("board").dataset.agent = game.agent ? OTHER[game.seat] : "";
}

function drawStatus(news, prompt) {
  const strong = Object.assign(document.createElement("strong"), { textContent: prompt });
  byId("status").replaceChildren(news, " ", strong);
}

function drawScore(names, counts) {
  [...byId("score").children].forEach((entry, place) => {
    entry.querySelector("dt").textContent = names[place];
    entry.querySelector("dd").textContent = counts[place];
  });
}

function neighbour(square, [down, right]) {
  const [row, column] = rowAndColumn(square);
  const onBoard = (index) => Math.min(Math.max(index, 0), 2);
  return 3 * onBoard(row + down) + onBoard(column + right);
}

function onBoardKey(event, square, choose) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key in ARROWS) {
    event.preventDefault();
    SQUARES[neighbour(square, ARROWS[event.key])].focus();
  } else if (/^[1-9]$/.test(event.key)) {
    event.preventDefault();
    SQUARES[event.key - 1].focus();
    choose(event.key - 1);
  }
}

function listenToBoard(choose) {
  SQUARES.forEach((button, square) => {
    button.addEventListener("click", () => choose(square));
    button.addEventListener("keydown", (event) => onBoardKey(event, square, choose));
    // The board is one stop for the Tab key, at the square that last had the focus.
    button.addEventListener("focus", () => {
      for (const other of SQUARES) other.tabIndex = other === button ? 0 : -1;
    });
  });
}
