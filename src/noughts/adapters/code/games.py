"""Playing out every game of an agent that may go by more than the board.

On each board it is then taken to play a mix of its choices there, each in proportion to its own
part in reaching that history. The mix reaches the same positions, and so loses if the agent does.
"""

import itertools
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import cache
from time import monotonic
from typing import Any, NamedTuple

import numpy as np

from noughts.adapters.code.interpreter import Interpreter
from noughts.adapters.code.session import Copy, History, Session
from noughts.adapters.python.callee import Callee, Step
from noughts.adapters.python.draws import Script
from noughts.adapters.python.forms import Form
from noughts.agents.agent import TableAgent
from noughts.core.game import Line
from noughts.core.graph import Graph
from noughts.core.policy import ROUNDING
from noughts.support.arrays import Boards, Floats
from noughts.support.wording import count

_ENOUGH = 4  # outcomes to try of a call that can't be followed in full
_SECONDS_TO_REPEAT = 10  # a move that was drawn unseen may take many tries to see again


class Turn(NamedTuple):
    history: History
    position: int
    reach: float  # the agent's own part in the chance of getting there


class Histories:
    """One seat's games so far. Past a limit on turns, each position is visited only once."""

    def __init__(self, graph: Graph, side: int, most_turns: int, most_once_lost: int) -> None:
        self.graph, self.side = graph, side
        self._most_turns, self._most_once_lost = most_turns, most_once_lost
        self.is_complete, self.has_lost = True, False
        self.disputed: set[int] = set()  # positions where its choice depends on the history
        self._turns = 0
        self._weights: dict[int, Floats] = {}  # by position, per square and then for the total
        self._first_choice: dict[int, Floats] = {}
        self._histories: dict[int, History] = {}
        self._moves, self._replies = cache(self._moves_from), cache(self._replies_to)

    def first_turns(self) -> list[Turn]:
        return [Turn(replies, position, 1.0) for replies, position in self._replies(0)]

    def is_wanted(self, turn: Turn) -> bool:
        self._turns += 1
        limit = self._most_once_lost if self.has_lost else self._most_turns
        is_skipped = self._turns > limit and turn.position in self._weights
        self.is_complete &= not is_skipped
        return not is_skipped

    def play(self, turn: Turn, chances: Floats, share: float = 1.0) -> list[Turn]:
        """Record the chance of each square in some `share` of a turn. Returns its next turns."""
        history, position, reach = turn
        if position not in self._weights:
            self._weights[position] = np.zeros(len(chances) + 1)
        self._weights[position][:-1] += reach * chances
        self._weights[position][-1] += reach * share
        turns, listed, forfeit = [], chances.tolist(), share
        for move, square, child in self._moves(position):
            if chance := listed[square]:
                forfeit -= chance
                self._histories[move] = min(self._histories.get(move, history), history)
                after, onward = (*history, square), max(reach * chance, 1e-250)
                turns += [Turn(after + reply, at, onward) for reply, at in self._replies(child)]
        self.has_lost |= forfeit > ROUNDING * share
        return turns

    def compare(self, turn: Turn, chances: Floats) -> None:
        """Note its whole choice at a turn."""
        first = self._first_choice.setdefault(turn.position, chances)
        if first is not chances and abs(first - chances).max() > ROUNDING:
            self.disputed.add(turn.position)

    def fill(self, table: TableAgent) -> None:
        for position, weights in self._weights.items():
            moves = self.graph.moves(position)
            chances, squares = weights[:-1] / weights[-1], self.graph.action[moves]
            table.policy[moves] = table.ratings[moves] = chances[squares]
            table.known[position], chances[squares] = True, 0.0
            if chances.any():
                table.illegal_moves[position] = int(np.flatnonzero(chances)[0])
        if self.disputed or not self.is_complete:
            games = {move: tuple(n + 1 for n in played) for move, played in self._histories.items()}
            table.histories.update(games)

    def _moves_from(self, position: int) -> list[tuple[int, int, int]]:
        moves = self.graph.moves(position)
        squares, children = self.graph.action[moves].tolist(), self.graph.child[moves].tolist()
        return list(zip(moves, squares, children, strict=True))

    def _replies_to(self, position: int) -> list[tuple[History, int]]:
        """Return each way for the opponent to bring about its next turn, with that position."""
        self.has_lost |= self.graph.result[position] == -self.side
        if self._moves(position) and self.graph.turn[position] == self.side:
            return [((), position)]
        moves = self._moves(position)
        return [((one, *more), at) for _, one, child in moves for more, at in self._replies(child)]


def on_the_mix(disputed: int) -> list[str]:
    """A note, if the order of moves counts on any boards."""
    note = (
        f"On {count(disputed, 'board')} its choice depends on the order of the earlier moves, and "
        "it is taken to play a mix of those choices. That changes only its odds against opponents "
        "other than random."
    )
    return [note] if disputed else []


def play_by_history(games: Histories, answer: Callable[[Sequence[Turn]], Floats]) -> None:
    """For an agent that is told the history, and remembers nothing. It answers a ply at a time."""
    turns = games.first_turns()
    while turns:
        following, wanted = [], [turn for turn in turns if games.is_wanted(turn)]
        for turn, chances in zip(wanted, answer(wanted) if wanted else (), strict=True):
            games.compare(turn, chances)
            following += games.play(turn, chances)
        turns = following


class State:
    """The code at some point of a game, held by a copy of its worker that is never called."""

    def __init__(self, session: Session, form: Form, holder: Copy) -> None:
        self.session, self.form, self.holder = session, form, holder
        self.answers: dict[int, Floats] = {}  # by position, where no outcome changes the state
        self._spare: Copy | None = None

    def outcomes(
        self, board: Boards, history: History
    ) -> Generator[tuple[Step, "State"], None, None]:
        """Each outcome of a call, with the state that it leaves, which lasts until the next."""
        script: Script | None = ()
        for tried in itertools.count(1):
            copy, self._spare = self._spare or self.session.start(self.holder), None
            step = self.session.ask(
                copy, Callee.step, self.form, board, script, histories=[history]
            )
            self.session.draws_unseen |= bool(step.unseen)
            if "any" in step.changes or "memo" in step.changes:
                with closing(State(self.session, self.form, copy)) as after:
                    yield step, after
            else:
                self._spare = copy
                yield step, self
            if (script := step.next_script) is None or (step.unseen and tried >= _ENOUGH):
                return

    def close(self) -> None:
        for copy in filter(None, (self._spare, self.holder)):
            copy.close()


def _fresh_state(interpreter: Interpreter) -> State:
    return State(interpreter.session, interpreter.form, interpreter.session.start())


def loses(interpreter: Interpreter, side: int, line: Line) -> bool:
    """Whether the code, from a fresh start, can make each of its moves in a lost game."""
    game = interpreter.session.game
    positions = game.positions_of(line)[:, None]
    legal, turns = game.legal(positions[:, 0]), game.turns(positions[:, 0])
    plies = np.flatnonzero(turns[: len(line) + legal[-1].any()] == side).tolist()

    def makes_move(ply: int, answer: Any) -> bool:
        chances = interpreter.read(positions[ply], [answer])[0][0]
        is_forfeit = ply == len(line)
        return bool(
            chances[legal[ply]].sum() < 1 - ROUNDING if is_forfeit else chances[line[ply] - 1]
        )

    with ExitStack() as stack:
        state = stack.enter_context(closing(_fresh_state(interpreter)))
        for ply in plies:
            history = tuple(square - 1 for square in line[:ply])
            tries = stack.enter_context(closing(_tries(state, positions[ply], history)))
            if not (
                after := next((one for step, one in tries if makes_move(ply, step.answer)), None)
            ):
                break
            state = after
        else:
            return True
    if interpreter.session.about.kind != "program":
        return False
    seen = _random_answers(interpreter, positions[plies, 0])
    return any(
        all(
            any(makes_move(ply, one) for one in answers)
            for ply, answers in zip(plies, so_far, strict=True)
        )
        for so_far in seen
    )


def _random_answers(interpreter: Interpreter, boards: Boards) -> Iterator[list[set[Any]]]:
    """Ever more answers for each board, from a program that two fresh starts show to be random.

    Starting it anew for every try, as is done with Python, would take too long.
    """
    session, stop = interpreter.session, monotonic() + _SECONDS_TO_REPEAT
    for repeats in (16, 64, 256, 1024, 4096, 16384):
        runs = []
        for _ in range(2):
            with closing(session.start()) as copy:
                asked = boards.repeat(repeats, axis=0)
                runs.append(session.ask(copy, Callee.sample, interpreter.form, asked).answers)
        if runs[0] != runs[1]:
            starts = range(0, len(asked), repeats)
            yield [{one for run in runs for one in run[at : at + repeats]} for at in starts]
        if monotonic() > stop:
            return


def _tries(
    state: State, board: Boards, history: History
) -> Generator[tuple[Step, State], None, None]:
    """Every outcome of a call, and if it depends on anything unseen, more for a while."""
    # What it keeps is then the likelier cause of a move that doesn't come again.
    seconds = _SECONDS_TO_REPEAT / (20 if "lasting" in state.session.changes else 1)
    stop, is_open = monotonic() + seconds, True
    while is_open and monotonic() < stop:
        is_open = bool(state.session.about.unseen) and state.session.about.kind != "program"
        with closing(state.outcomes(board, history)) as outcomes:
            for step, after in outcomes:
                is_open |= bool(step.unseen)
                yield step, after


class PlayOut:
    """Every game from a fresh start. The code is forked wherever a call changes its memory."""

    def __init__(self, games: Histories, interpreter: Interpreter) -> None:
        self.games, self._interpreter = games, interpreter
        self.unseen, self.has_drawn = "", False
        self._board = cache(lambda position: games.graph.boards(np.array([position])))
        self._read_before: dict[tuple[int, str], Floats] = {}

    def run(self) -> None:
        with closing(_fresh_state(self._interpreter)) as fresh:
            self._take_all(self.games.first_turns(), fresh)

    def _take_all(self, turns: list[Turn], state: State) -> None:
        for turn in turns:
            if self.games.is_wanted(turn):
                self._take(turn, state)

    def _take(self, turn: Turn, state: State) -> None:
        games, board = self.games, self._board(turn.position)
        if (whole := state.answers.get(turn.position)) is not None:
            games.compare(turn, whole)
            self._take_all(games.play(turn, whole), state)
            return
        whole, plain, share, total = *np.zeros((2, games.graph.game.actions)), 0.0, 0.0
        for step, after in state.outcomes(board, turn.history):
            chances = self._chances(turn.position, step)
            self.has_drawn |= total > 0 and not np.array_equal(chances > 0, whole > 0)
            whole, total = whole + chances, total + step.chance
            if after is state:
                plain, share = plain + chances, share + step.chance
            elif following := games.play(turn, chances, step.chance):
                # A search fills its memo in its first turns, and may then change nothing more.
                is_early = len(turn.history) < (4 if self.has_drawn else 2)
                if is_early and state.session.about.kind != "program":
                    after.holder.ask(Callee.remember)
                self._take_all(following, after)
        games.compare(turn, whole / total)
        if share == total and not self.unseen and not state.session.about.sees_history:
            state.answers[turn.position] = whole
        if share:
            self._take_all(games.play(turn, plain, share), state)

    def _chances(self, position: int, step: Step) -> Floats:
        self.unseen = self.unseen or step.unseen
        self._interpreter.session.note(step.changes)
        key = position, repr(step.answer)
        if key not in self._read_before:
            self._read_before[key] = self._interpreter.read(self._board(position), [step.answer])[
                0
            ][0]
        return step.chance * self._read_before[key]
