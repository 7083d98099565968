// A game is a walk along the pipeline's graph: nothing here judges a position or rates a move.
// Its fields are `graph`, `moves`, `agent` (null between two people), the person's `seat`, and
// `line`, the losing line that is being shown, if any. Squares are counted from 0.

const MARKS = { 1: "X", "-1": "O" };
const OTHER = { X: "O", O: "X" };

function movesFrom(graph, position) {
  const first = graph.first[position];
  return Array.from({ length: graph.first[position + 1] - first }, (_, i) => first + i);
}

function positionAfter({ graph, moves }, plies = moves.length) {
  return plies === 0 ? 0 : graph.child[moves[plies - 1]];
}

function moverAfter(game, plies = game.moves.length) {
  return MARKS[game.graph.turn[positionAfter(game, plies)]];
}

function legalMoves(game, plies = game.moves.length) {
  return movesFrom(game.graph, positionAfter(game, plies));
}

function moveTo(game, square) {
  return legalMoves(game).find((move) => game.graph.square[move] === square);
}

function squaresPlayed({ graph, moves }) {
  return moves.map((move) => graph.square[move]);
}

// "X", "O", "draw", or null while the game goes on.
function outcome(game) {
  if (legalMoves(game).length > 0) return null;
  return MARKS[game.graph.result[positionAfter(game)]] ?? "draw";
}

function marksOn(game) {
  const marks = Array(9).fill("");
  squaresPlayed(game).forEach((square, ply) => (marks[square] = moverAfter(game, ply)));
  return marks;
}

function winningLines(game) {
  const marks = marksOn(game);
  return game.graph.lines.filter((line) => line.every((square) => marks[square] === outcome(game)));
}

// The next square of the losing line, unless the game has left it.
function nextOnLine(game) {
  const followed = squaresPlayed(game).every((square, ply) => square === game.line?.[ply]);
  return followed ? game.line?.[game.moves.length] : undefined;
}

function isAgentsPly(game, ply) {
  return game.agent !== null && moverAfter(game, ply) !== game.seat;
}

// The last ply played by the agent, or by a person. It is -1 if there is none.
function lastPly(game, { byAgent }) {
  return game.moves.findLastIndex((_, ply) => isAgentsPly(game, ply) === byAgent);
}

// What the agent had to choose from on its last turn.
function lastOptions(game) {
  const ply = lastPly(game, { byAgent: true });
  if (ply < 0) return [];
  return legalMoves(game, ply).map((move) => ({
    square: game.graph.square[move],
    rating: game.agent.hundredths[move] / 100,
    best: game.agent.plays[move] === 1,
  }));
}

function withReply(game) {
  if (outcome(game) || !isAgentsPly(game, game.moves.length)) return game;
  const tied = legalMoves(game).filter((move) => game.agent.plays[move]);
  const reply = moveTo(game, nextOnLine(game)) ?? tied[Math.floor(Math.random() * tied.length)];
  return { ...game, moves: [...game.moves, reply] };
}

function newGame(graph, agent, seat, line = null) {
  return withReply({ graph, agent, seat, line, moves: [] });
}

function withMove(game, move) {
  return withReply({ ...game, moves: [...game.moves, move] });
}

function canUndo(game) {
  return lastPly(game, { byAgent: false }) >= 0;
}

function undone(game) {
  return { ...game, moves: game.moves.slice(0, lastPly(game, { byAgent: false })) };
}
