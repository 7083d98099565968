// Draws a game, and turns clicks and keys into squares.

const SQUARES = [null, ...document.querySelectorAll(".square")];
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

// The move that a press on a square means. Under gravity that is the one in its column.
function moveMeant(game, square) {
  if (isAgentsTurn(game)) return square === nextInReplay(game) ? square : undefined;
  return possibleMoves(game).find((move) => numberOf(move.square) === numberOf(square))?.square;
}

function drawSquare(square, view) {
  const button = SQUARES[square];
  button.dataset.mark = view.mark;
  for (const flag of ["chosen", "lined", "hinted", "wrong", "right"]) {
    button.classList.toggle(flag, Boolean(view[flag]));
  }
  button.querySelector(".figure").textContent = view.figure ?? "";
  button.setAttribute("aria-label", squareLabel(square, view));
  button.setAttribute("aria-disabled", !view.free);
}

function strikePath(line) {
  const [start, end] = [line[0], line.at(-1)].map((square) => [columnOf(square), rowOf(square)]);
  return `M${start} L${end}`;
}

function drawBoard(game) {
  const [marks, options] = [marksAfter(game.squares), optionsInView(game)];
  const [lines, slip] = [completedLines(game), slipInView(game)];
  for (let square = 1; square < SQUARES.length; square++) {
    const option = options.find((option) => option.square === square);
    drawSquare(square, {
      mark: marks[square],
      figure: option && optionText(option, options),
      rated: option?.rating !== undefined,
      chosen: option?.chance > 0,
      lined: lines.flat().includes(square),
      hinted: !isAgentsTurn(game) && nextInReplay(game) === square,
      wrong: slip?.tried === square,
      right: slip?.right.includes(square),
      free: moveMeant(game, square) !== undefined,
    });
  }
  byId("strike").setAttribute("d", lines.map(strikePath).join(" "));
  byId("board").dataset.outcome = outcome(game) ?? "";
  byId("board").dataset.agent = game.agent.people ? "" : OTHER[game.seat];
}

function drawStatus(news, prompt) {
  byId("status").replaceChildren(element("span", {}, news), " ", element("strong", {}, prompt));
}

function drawScore(names, counts) {
  [...byId("score").children].forEach((entry, place) => {
    entry.querySelector("dt").textContent = names[place];
    entry.querySelector("dd").textContent = counts[place];
  });
}

function neighbour(square, [down, right]) {
  const within = (index, size) => Math.min(Math.max(index, 0), size - 1);
  const row = within(rowOf(square) + down, BOARD.rows);
  return row * BOARD.columns + within(columnOf(square) + right, BOARD.columns) + 1;
}

const hasModifier = (event) => event.ctrlKey || event.metaKey || event.altKey;

function listenToBoard(choose) {
  SQUARES.forEach((button, square) => {
    button?.addEventListener("click", () => choose(square));
    button?.addEventListener("keydown", (event) => {
      if (!(event.key in ARROWS) || hasModifier(event)) return;
      event.preventDefault();
      SQUARES[neighbour(square, ARROWS[event.key])].focus();
    });
    // The board is one stop for the Tab key, at the square that last had the focus.
    button?.addEventListener("focus", () => {
      for (const other of SQUARES.slice(1)) other.tabIndex = other === button ? 0 : -1;
    });
  });
  // Digits play wherever the focus is, except in a list, which needs them to search.
  document.addEventListener("keydown", (event) => {
    const square = /^[1-9]$/.test(event.key) ? Number(event.key) : Infinity;
    if (square > BOARD.digits || hasModifier(event) || event.target.closest("select")) return;
    event.preventDefault();
    SQUARES[square].focus();
    choose(square);
  });
}
