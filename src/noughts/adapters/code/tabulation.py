"""What code does in one seat of an enumerable game, by the quickest way that proves it."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from noughts.adapters.code.games import Histories, PlayOut, Turn, loses, play_by_history
from noughts.adapters.code.notes import ONLY_SOME_GAMES
from noughts.adapters.code.survey import RemembersError, Survey
from noughts.adapters.python.draws import TOO_MANY
from noughts.agents.agent import UNREPEATED, Basis, TableAgent
from noughts.agents.walk import walk
from noughts.core.proof import shortest_loss
from noughts.support.arrays import Boards, Floats
from noughts.support.errors import InputError

# Turns of one seat. A perfect player that takes every tie has 35,578 in both seats of 3×3.
_MOST_HISTORIES = 400_000  # where no fork is needed
_MOST_TURNS = 100_000  # where each may need one
_LONGEST_PLAYED_OUT = 100  # plies, each of which may hold a fork and a few calls
_FEW_TURNS = 2_000  # where playing them out can no longer give a proof


def fill_seat(table: TableAgent, survey: Survey, needs_whole_games: bool) -> tuple[Basis, int]:
    """Returns the basis, and the number of boards on which the order of earlier moves counts."""
    about, is_declared = survey.session.about, survey.interpreter.reading.deterministic
    can_play_out = not table.graph.has_cycles and table.game.most_plies <= _LONGEST_PLAYED_OUT
    if survey.is_strict and not needs_whole_games:
        try:  # if no call changes its memory, each answer is the one that any game would get
            if about.kind == "policy" or (about.sees_history and not is_declared):
                return _filled(table, survey, _by_history(table, survey))
            fill_by_board(table, survey)
            is_safe = shortest_loss(table.graph, table.policy, survey.side) is None
            if is_safe and survey.unseen.startswith(TOO_MANY) and survey.widen():
                fill_by_board(table, survey)
            # With a memo, a loss may come from our questions about other games.
            if "memo" not in survey.session.changes or _unplayed_basis(table, survey) != UNREPEATED:
                return survey.basis(is_played_out=True), 0
            survey.session.note({"lasting": "a memo that changes its answers"})
            if not can_play_out:
                return UNREPEATED, 0
            _clear(table, survey)
            return _filled(table, survey, _play_out(table, survey))
        except RemembersError:
            survey.relax()
    if needs_whole_games and not can_play_out:
        with suppress(InputError):
            fill_by_board(table, survey)
        return ONLY_SOME_GAMES, 0
    if (
        not (about.can_fork and can_play_out)
        or about.kind == "network"
        or (about.kind == "program" and not needs_whole_games)
    ):
        fill_by_board(table, survey)
        return _unplayed_basis(table, survey), 0
    if not needs_whole_games and (basis := _instead_of_playing_out(table, survey)):
        return basis, 0
    return _filled(table, survey, _play_out(table, survey))


def _instead_of_playing_out(table: TableAgent, survey: Survey) -> Basis | None:
    """Ask about each position once. That will do if it has many games, and really loses one.

    It also has to do if there are too many games to play out.
    """
    with suppress(InputError):  # it may fail only because the boards come in no game's order
        fill_by_board(table, survey)
        turns = _count_turns(table, survey.side)
        is_beaten = shortest_loss(table.graph, table.policy, survey.side) is not None
        if turns > (_FEW_TURNS if is_beaten or not _may_be_proved(survey) else _MOST_TURNS):
            basis = _unplayed_basis(table, survey)
            if basis != UNREPEATED or turns > _MOST_TURNS:
                return basis
    _clear(table, survey)
    return None


def _clear(table: TableAgent, survey: Survey) -> None:
    table.known[table.graph.turn == survey.side] = False
    for position in [p for p in table.illegal_moves if table.graph.turn[p] == survey.side]:
        del table.illegal_moves[position]
    survey.unexplained = False  # its memory may be all that made it vary


def _may_be_proved(survey: Survey) -> bool:
    """Whether playing out every game could give evidence that the code doesn't have already."""
    is_declared = survey.interpreter.reading.deterministic and not survey.unexplained
    return not (survey.why_unproved() or is_declared)


def _unplayed_basis(table: TableAgent, survey: Survey) -> Basis:
    line = shortest_loss(table.graph, table.policy, survey.side)
    is_data = survey.session.about.kind == "network"
    if line is None or is_data or loses(survey.interpreter, survey.side, line):
        return survey.basis(is_played_out=False)
    return UNREPEATED


def _count_turns(table: TableAgent, side: int) -> float:
    """In all the games that it can play."""
    graph, positions, paths, turns = table.graph, np.zeros(1, dtype=np.int64), np.ones(1), 0.0
    while len(moves := graph.moves_of(positions)):
        counts, its_turn = (
            graph.first[positions + 1] - graph.first[positions],
            graph.turn[positions] == side,
        )
        turns += paths[its_turn & (counts > 0)].sum()
        played = (table.policy[moves] > 0) | ~its_turn.repeat(counts)
        paths = paths.repeat(counts)[played]
        positions, places = np.unique(graph.child[moves[played]], return_inverse=True)
        paths = np.bincount(places, paths).astype(np.float64)
    return turns


def _filled(table: TableAgent, survey: Survey, games: Histories) -> tuple[Basis, int]:
    games.fill(table)
    survey.goes_by_history = bool(games.disputed)
    return survey.basis(games.is_complete), len(games.disputed)


def fill_by_board(table: TableAgent, survey: Survey) -> None:
    """Ask about each position that it can reach, once."""
    graph, illegal_moves = table.graph, {}

    def answer(boards: Boards) -> Floats:
        response, positions = survey.respond(boards), graph.locate(boards)
        legal = table.game.legal(boards)
        table.ratings[graph.moves_of(positions)] = response.ratings[legal]
        tried = (response.chances > 0) & ~legal
        for place in np.flatnonzero(tried.any(axis=1)).tolist():
            illegal_moves[int(positions[place])] = int(tried[place].argmax())
        return response.chances

    table.fill(list(walk(graph, answer, ["X" if survey.side == 1 else "O"])))
    table.illegal_moves.update(illegal_moves)


def _by_history(table: TableAgent, survey: Survey) -> Histories:
    def answer(turns: Sequence[Turn]) -> Floats:
        boards = table.graph.boards(np.array([turn.position for turn in turns]))
        return survey.respond(boards, [turn.history for turn in turns]).chances

    games = Histories(table.graph, survey.side, _MOST_HISTORIES, _MOST_HISTORIES)
    play_by_history(games, answer)
    return games


def _play_out(table: TableAgent, survey: Survey) -> Histories:
    most = _MOST_TURNS if _may_be_proved(survey) else _FEW_TURNS
    play_out = PlayOut(Histories(table.graph, survey.side, most, _FEW_TURNS), survey.interpreter)
    play_out.run()
    survey.unseen = survey.unseen or play_out.unseen
    survey.unexplained |= play_out.has_drawn and bool(survey.unseen)
    return play_out.games
