// The game in words, for the status line and for screen readers.

const PLACES = [
  ...["top left", "top middle", "top right"],
  ...["middle left", "centre", "middle right"],
  ...["bottom left", "bottom middle", "bottom right"],
];

function ratingText(rating) {
  return rating.toFixed(2).replace("-", "−");
}

function squareLabel(square, { mark, option, wins, hinted }) {
  const parts = [`Square ${square + 1}`, PLACES[square], mark || "empty"];
  if (option) parts.push(`it rated this ${ratingText(option.rating)}`);
  if (option?.best) parts.push("its highest");
  if (wins) parts.push("on the winning line");
  if (hinted) parts.push("play here next");
  return parts.join(", ");
}

function moveText(game, ply) {
  const place = PLACES[squaresPlayed(game)[ply]];
  if (!game.agent) return `${moverAfter(game, ply)} took the ${place}.`;
  if (!isAgentsPly(game, ply)) return `You took the ${place}.`;
  const tied = lastOptions(game).filter((option) => option.best).length;
  return `It took the ${place}${tied > 1 ? `, one of ${tied} tied moves` : ""}.`;
}

// A person's last move, and whatever came after it.
function latestMovesText(game) {
  const plies = [...game.moves.keys()].slice(Math.max(lastPly(game, { byAgent: false }), 0));
  return plies.map((ply) => moveText(game, ply)).join(" ");
}

function endingText(game) {
  const winner = outcome(game);
  if (winner === "draw") return "A draw.";
  if (!game.agent) return `${winner} wins.`;
  if (winner !== game.seat) return "It wins.";
  return game.line ? "You win. Now try it unaided." : "You win.";
}

function promptText(game) {
  if (outcome(game)) return endingText(game);
  if (!game.agent) return `${moverAfter(game)} to move.`;
  const hint = nextOnLine(game);
  if (hint !== undefined) return `As ${game.seat}, take the ${PLACES[hint]}.`;
  return game.line ? "You have left the line. Undo, or play on." : `Your move, as ${game.seat}.`;
}
