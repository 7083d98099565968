// The rules, for games that the page holds no tree of. They follow games/lines/bitboards.py.
// A set of squares is a BigInt, with bit 0 for the top left one. A position has the marks of the
// side to move and of the other side, and the empty squares on which each would complete a line.

const SIZE = BOARD.layers * BOARD.rows * BOARD.columns;
const BITS = Array.from({ length: SIZE }, (_, index) => 1n << BigInt(index));
const union = (sets) => sets.reduce((all, set) => all | set, 0n);
const EVERYWHERE = union(BITS);
const FLOOR = BOARD.gravity ? union(BITS.slice(-BOARD.columns)) : EVERYWHERE;
const ROW = BigInt(BOARD.columns);
const LINES = BOARD.lines.map((line) => union(line.map((square) => BITS[square - 1])));
const LINES_THROUGH = BITS.map((bit) => LINES.filter((line) => line & bit));
const START = { mover: 0n, other: 0n, moverThreats: 0n, otherThreats: 0n };

const markAt = (ply) => "XO"[ply % 2];
const isSingle = (set) => (set & (set - 1n)) === 0n; // or empty

function indicesIn(set) {
  const indices = [];
  for (const [offset, half] of [[0, set & 0xffffffffn], [32, set >> 32n]]) {
    for (let rest = Number(half); rest; rest &= rest - 1) {
      indices.push(offset + 31 - Math.clz32(rest & -rest));
    }
  }
  return indices;
}

function afterMove(position, index) {
  const marks = position.mover | BITS[index];
  const empty = EVERYWHERE & ~(marks | position.other);
  const gaps = LINES_THROUGH[index].map((line) => line & ~marks).filter(isSingle);
  return {
    mover: position.other,
    other: marks,
    moverThreats: position.otherThreats & empty,
    otherThreats: (position.moverThreats | union(gaps)) & empty,
  };
}

function legalMoves({ mover, other }) {
  const taken = mover | other;
  return ~taken & (FLOOR | (taken >> ROW));
}

const winningMoves = (position) => (BOARD.misere ? 0n : position.moverThreats & legalMoves(position));

// Those that don't lose at once, for a mover who can't win at once.
function soundMoves(position) {
  const legal = legalMoves(position);
  if (BOARD.misere) return legal & ~position.moverThreats;
  const blocks = legal & position.otherThreats;
  if (!isSingle(blocks)) return 0n;
  return (blocks || legal) & ~(BOARD.gravity ? position.otherThreats << ROW : 0n);
}

// The squares on which a mark would leave a line one short.
function threatening({ mover, other }) {
  const gaps = LINES.filter((line) => !(line & other)).map((line) => line & ~mover);
  return union(gaps.filter((set) => isSingle(set & (set - 1n))));
}

// The first moves of the quickest wins with at most `lookahead` moves before the last, as in
// games/lines/forced_wins.py. If it `isForcing`, each of those moves must threaten a line.
function quickestWins(start, { lookahead, isForcing }) {
  const failures = new Map(); // by position: the greatest depth at which it has no win
  const tries = (position, depth) => {
    const needsThreat = (isForcing || depth === 1) && !position.moverThreats && !BOARD.misere;
    return indicesIn(soundMoves(position) & (needsThreat ? threatening(position) : EVERYWHERE));
  };
  const forcesWin = (position, index, depth) => {
    const after = afterMove(position, index);
    const loses = (reply) => depth > 1 && hasWin(afterMove(after, reply), depth - 1);
    return legalMoves(after) !== 0n && indicesIn(soundMoves(after)).every(loses);
  };
  const hasWin = (position, depth) => {
    const key = (position.other << 64n) | position.mover;
    if (failures.get(key) >= depth) return false;
    if (tries(position, depth).some((index) => forcesWin(position, index, depth))) return true;
    failures.set(key, depth);
    return false;
  };
  if (isForcing && !hasWin(start, lookahead)) return 0n;
  for (let depth = 1; depth <= lookahead; depth++) {
    const wins = tries(start, depth).filter((index) => forcesWin(start, index, depth));
    if (wins.length) return union(wins.map((index) => BITS[index]));
  }
  return 0n;
}

// Free play by the rules. `choose` gives each legal move of a position its chance and rating.
function playByRules(choose = (position) => indicesIn(legalMoves(position)).map((i) => ({ square: i + 1 }))) {
  const seen = new Map(); // drawing a game asks about its positions many times
  const standingAfter = (squares) => {
    const position = squares.reduce((before, square) => afterMove(before, square - 1), START);
    if (LINES.some((line) => (line & position.other) === line)) {
      return { moves: [], winner: markAt(squares.length - (BOARD.misere ? 0 : 1)) };
    }
    return squares.length === SIZE ? { moves: [], winner: "draw" } : { moves: choose(position), winner: null };
  };
  return (squares) => {
    if (!seen.has(squares.join())) seen.set(squares.join(), { ...standingAfter(squares), turn: markAt(squares.length) });
    return seen.get(squares.join());
  };
}
