"""The n-tuple learner and its compiled walk, against plain recursion over strings."""

import math
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import noughts
from noughts.agents.corrections import needs, walk_seat
from noughts.agents.walk import Effort
from noughts.games.lines.board import Board
from noughts.games.lines.rules import symmetries
from noughts.games.lines.solver import Solver
from noughts.games.positions import sample_positions
from noughts.learning.catalog import make_learner
from noughts.learning.check import check
from noughts.learning.checkpoint import load_checkpoint, save_checkpoint
from noughts.learning.method import agent_of
from noughts.learning.training import Training
from noughts.randomness import stream

from referee import Referee, after, mover

# Compiling it takes a minute.
pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("n-tuple")]

SMALL = ["3x3x3", "3x3x3+misere", "3x4x3+gravity", "4x3x3+gravity+misere", "3x4x4+gravity"]


def trained(board, episodes, seed=1, **settings):
    learner = make_learner({"method": "n-tuple", "tuples": 6, "threat_tuples": 2, **settings})
    training = Training(Board.model_validate(board), learner, seed)
    training.advance_to(episodes)
    return training


@cache
def referee_of(board):
    return Referee(**Board.model_validate(board).model_dump())


def texts(board, count=150):
    boards = sample_positions(Board.model_validate(board), np.ones(count) / 2, stream(5))
    return ["".join(".XO"[mark] for mark in row) for row in boards]


def rated(training, text):
    return training.model.rate(np.array([[".X".find(mark) for mark in text]], np.int8))[0]


def value_from_arrays(state, referee, text):
    """As docs/reference/n-tuple.md says to work it out, for the side that has just moved."""
    blanks = [square for square, mark in enumerate(text) if mark == "."]
    falls = [s for s in blanks if not referee.gravity or s + referee.columns not in blanks]
    planes = [[s for s, mark in enumerate(text) if mark == side] for side in "XO"] + [falls]
    for side in "XO":
        planes.append(
            [s for s in blanks if referee.has_line(text[:s] + side + text[s + 1 :], side)]
        )
    planes.append([0] if mover(text) == "O" else [])
    total, columns = 0, referee.columns
    for codes, table in zip(state["codes"].tolist(), state["weights"], strict=True):
        for flip in (lambda s: s, lambda s: s + columns - 1 - 2 * (s % columns)):
            seen = sum(codes[p][flip(s)] for p, squares in enumerate(planes) for s in squares)
            total += int(table[seen % len(table)])
    return total / math.sqrt(2**28 + total**2)


def wins_within(referee, text, square, moves):
    """Whether this move wins by force, with at most so many moves before the winning one."""
    board = after(text, square)
    if not referee.free(board):
        return referee.winner(board) == mover(text)
    replies = [after(board, reply) for reply in referee.free(board)]
    return moves > 0 and all(
        referee.winner(then) == mover(text)
        or any(wins_within(referee, then, again, moves - 1) for again in referee.free(then))
        for then in replies
    )


def loses_at_once(referee, text, square):
    board = after(text, square)
    replies = [] if referee.misere else [after(board, reply) for reply in referee.free(board)]
    return any(referee.winner(then) == mover(board) for then in [board, *replies])


@pytest.mark.parametrize("board", ["connect4", "8x8x4+gravity", "4x5x3+gravity+misere"])
def test_its_moves_follow_from_its_integers_and_its_lookahead(board):
    training, referee = trained(board, 300), referee_of(board)
    state, agent = training.state(), agent_of(training.model)
    for text in texts(board, 60):
        legal = referee.free(text)
        wins = ([s for s in legal if wins_within(referee, text, s, moves)] for moves in range(3))
        sound = [square for square in legal if not loses_at_once(referee, text, square)]
        allowed = next(filter(None, wins), sound or legal)
        if referee.free(after(text, allowed[0])) and sound:
            values = [value_from_arrays(state, referee, after(text, s)) for s in allowed]
            allowed = [s for s, value in zip(allowed, values, strict=True) if value == max(values)]
            assert agent.moves(text) == [square + 1 for square in allowed], text
        else:
            assert {square - 1 for square in agent.moves(text)} <= set(allowed), text


@pytest.mark.parametrize("lookahead", [0, 1, 3])
def test_it_sees_just_the_wins_within_its_lookahead(lookahead):
    training, referee = (
        trained("4x5x4+gravity", 0, lookahead=lookahead),
        referee_of("4x5x4+gravity"),
    )
    for text in texts("4x5x4+gravity"):
        sound = [s for s in referee.free(text) if not loses_at_once(referee, text, s)]
        can_win = any(wins_within(referee, text, s, lookahead) for s in referee.free(text))
        assert len(sound) < 2 or (rated(training, text).max() > 1) == can_win, text


def forces_within(referee, text, square, moves):
    """The same, but each move must threaten a line."""
    board, side = after(text, square), mover(text)
    threats = [
        s for s in referee.free(board) if referee.has_line(board[:s] + side + board[s + 1 :], side)
    ]
    if loses_at_once(referee, text, square) or len(threats) != 1:
        return len(threats) > 1 and not loses_at_once(referee, text, square)
    then = after(board, threats[0])
    return moves > 1 and any(forces_within(referee, then, s, moves - 1) for s in referee.free(then))


def test_it_takes_the_quickest_forcing_sequence_of_any_length():
    training, referee = trained("4x5x4", 0, lookahead="forcing"), referee_of("4x5x4")
    lengths = []
    for text in texts("4x5x4", 300):
        legal = referee.free(text)
        sound = [s for s in legal if not loses_at_once(referee, text, s)]
        if len(sound) > 1 and not any(wins_within(referee, text, s, 0) for s in legal):
            found = (
                (n, [s for s in legal if forces_within(referee, text, s, n)]) for n in range(1, 8)
            )
            length, wins = next((pair for pair in found if pair[1]), (0, []))
            assert np.flatnonzero(rated(training, text) > 1).tolist() == wins, text
            lengths.append(length)
    assert {0, 1, 2, 3} <= set(lengths)


def test_on_qubic_its_ratings_are_the_same_under_all_192_symmetries():
    training = trained("qubic", 300, lookahead="forcing")
    images, lines = symmetries(training.game), {*map(frozenset, referee_of("qubic").lines)}
    assert len({*map(tuple, images)}) == 192
    assert all({frozenset(image[[*line]]) for line in lines} == lines for image in images)
    for board in sample_positions(training.game, np.ones(10) / 2, stream(5)):
        ratings = training.model.rate(board[images])
        assert np.array_equal(ratings, ratings[0][images])
        assert len(set(ratings[0])) > 1


def test_a_habit_shrinks_only_high_values_and_the_outer_ones_most():
    plain, with_habit = trained("connect4", 200_000), trained("connect4", 0, habit=0.1)
    with_habit.model.restore(plain.model.state())
    (row, column), changed = np.divmod(np.arange(42), 7), 0
    for text in texts("connect4", 60):
        values, is_plain = rated(plain, text), abs(rated(plain, text)) < 1
        shrunk = 0.4 + (values - 0.4) / (1 + 0.1 * (abs(column - 3) + row / 6))
        expected = np.minimum(values, shrunk)[is_plain]
        assert rated(with_habit, text)[is_plain] == pytest.approx(expected)
        changed += (expected < values[is_plain]).any()
    assert changed > 3


def test_with_usual_starts_it_freezes_after_so_many_games_whatever_the_pauses():
    run, paused = (trained("5x5x4+gravity", games, freeze_after=700) for games in (1500, 700))
    assert np.array_equal(run.model.weights, paused.model.weights)
    paused.advance_to(1500)
    np.testing.assert_equal(dict(paused.state()), dict(run.state()))
    assert (run.model.frozen_at, run.model.table.size[0] > 100) == (700, True)


@pytest.mark.parametrize(
    ("board", "settings", "said"),
    [
        ("connect4", {"lookahead": "forcing"}, "no gravity"),
        ("5x5x4", {"habit": 0.1}, "needs gravity"),
        ("5x5x4", {"lookahead": 4}, "0 to 3, or `forcing`"),
    ],
)
def test_a_setting_that_cannot_serve_says_why(board, settings, said):
    with pytest.raises(noughts.InputError, match=said):
        trained(board, 0, **settings)


@pytest.mark.parametrize("board", SMALL)
@pytest.mark.parametrize(
    ("episodes", "settings"),
    [(0, {}), (30, {"lookahead": 0}), (30, {"symmetry": False}), (2000, {"lookahead": 0})],
)
def test_both_walks_count_what_the_referee_counts(board, episodes, settings):
    training = trained(board, episodes, **settings)
    compiled, solver = agent_of(training.model), Solver(training.game)
    for seat, need in needs(training.game, solver, ("X", "O")).items():
        ratings = cache(lambda text: rated(training, text))
        expected = referee_of(board).corrected(ratings, seat, compiled.is_symmetric)
        for agent in (compiled, replace(compiled, quick_rate=None)):
            walk = walk_seat(agent, seat, need, Effort(), solver)
            assert (walk.is_complete, [walk.positions, walk.corrections]) == (True, expected)


@pytest.mark.parametrize("episodes", [3000, 40_000])
def test_the_two_walks_agree_where_one_trusts_and_goes_back(episodes):
    training = trained("5x5x4+gravity", episodes, tuples=32)
    compiled, solver = agent_of(training.model), Solver(training.game)
    walks = [
        walk_seat(agent, "O", 0, Effort(questions=10**7), solver)
        for agent in (compiled, replace(compiled, quick_rate=None))
    ]
    counts = [(walk.is_complete, walk.positions, walk.corrections) for walk in walks]
    assert counts[0] == counts[1]
    assert (counts[0][0], counts[0][2] > 0) == (True, True)


@pytest.mark.parametrize("board", SMALL)
@pytest.mark.parametrize("episodes", [0, 40, 3000])
def test_the_quick_proof_finds_a_real_loss_just_if_there_is_one(board, episodes):
    agent, referee = agent_of(trained(board, episodes, lookahead=0).model), referee_of(board)
    moves = cache(lambda text: [square - 1 for square in agent.moves(text)])
    for seat in "XO":
        walk, text = agent.quick_proof(seat, Effort()), referee.empty
        ends = {referee.winner(b) for b in referee.reached(moves, seat) if not referee.free(b)}
        assert walk.is_complete == (walk.losing_line is None) == (ends <= {seat, None})
        assert not walk.is_complete or walk.may_draw == (None in ends)
        for square in walk.losing_line or []:
            assert square - 1 in (moves if mover(text) == seat else referee.free)(text)
            text = after(text, square - 1)
        assert walk.is_complete or referee.winner(text) not in (seat, None)


def test_a_walk_that_meets_a_limit_proves_nothing():
    agent = agent_of(trained("connect4", 100).model)
    for limit in ("compiled_questions", "nodes", "corrections"):
        assert not walk_seat(agent, "X", 1, Effort(**{limit: 1}), Solver(agent.game)).is_complete


@pytest.mark.parametrize("board", ["4x4x4+gravity", "4x4x3+gravity+misere"])
def test_its_search_is_minimax_over_its_values(board, tmp_path):
    training, referee = trained(board, 500), referee_of(board)
    save_checkpoint(training, tmp_path / "c.npz")
    agent, state = noughts.load(f"{tmp_path}/c.npz+search:3"), training.state()

    def worth(text, depth):
        """For the side that has just moved, with any forced result as 1 or -1."""
        legal = referee.free(text)
        if not legal:
            return -referee.value(text, mover(text))
        if any(wins_within(referee, text, square, 0) for square in legal):
            return -1
        sound = [square for square in legal if not loses_at_once(referee, text, square)]
        if len(sound) > 1 and not depth:
            return value_from_arrays(state, referee, text)
        return -max((worth(after(text, s), depth - (len(sound) > 1)) for s in sound), default=-1)

    for text in texts(board, 40):
        values = {square + 1: worth(after(text, square), 2) for square in referee.free(text)}
        assert {values[square] for square in agent.moves(text)} == {max(values.values())}


def test_with_its_corrections_a_poor_agent_is_unbeatable_and_otherwise_itself(tmp_path):
    save_checkpoint(trained("5x5x4+gravity", 3000), tmp_path / "c.npz")
    plain, corrected = (noughts.load(f"{tmp_path}/c.npz{end}") for end in ("", "+corrections"))
    assert (noughts.verify(plain).unbeatable, noughts.verify(corrected).unbeatable) == (False, True)
    assert "corrections as X" in " ".join(corrected.notes)
    changed = [
        text for text in texts("5x5x4+gravity") if plain.moves(text) != corrected.moves(text)
    ]
    assert len(changed) < 15


def test_repair_on_a_large_board_resumes_exactly_and_hands_over_only_positions():
    settings = {"method": "n-tuple", "tuples": 4, "starts": "mistakes", "starts_every": 100}
    board, learner = Board.model_validate("5x5x4+gravity"), make_learner(settings)
    assert [problem for _, problem in check(board, learner, 1, 350)] == [None] * 5
    repaired, blind = (Training(board, learner, 1) for _ in range(2))
    for start in (0, 100, 200):
        repaired.advance_to(start + 100)
        blind.env.set_starts(repaired.env.starts)
        blind.model.train(start, start + 100)
    assert repaired.env.starts.any()
    assert np.array_equal(blind.model.weights, repaired.model.weights)


def frozen(board):
    """Repaired until it is proved, and frozen early, so that its table has work to do."""
    repair = {"starts": "mistakes", "starts_every": 1000, "until_proved": True}
    return trained(board, 300_000, lookahead=0, freeze_below=10_000, **repair)


@pytest.mark.parametrize("board", ["4x4x4+gravity", "3x3x3", "3x4x3+misere"])
def test_frozen_it_learns_a_table_until_the_referee_needs_no_corrections(board):
    training, referee = frozen(board), referee_of(board)
    state = training.state()
    assert 0 <= state["frozen_at"] < training.played < training.episodes
    assert f"a table of {len(state['table.total']):,} positions" in training.model.notes[1]
    ratings = cache(lambda text: rated(training, text))
    for seat in needs(training.game, Solver(training.game), ("X", "O")):
        assert referee.corrected(ratings, seat, False)[1] == 0


def test_frozen_it_can_mend_its_first_move_and_then_ends():
    """Under misère only the centre draws."""
    training = trained("3x3x3+misere", 0, starts="mistakes", freeze_below=10_000)
    training.model.weights[:] = -np.random.default_rng(0).integers(-999, 999, (8, 1 << 13))
    assert agent_of(training.model).moves("") != [5]
    training.advance_to(10**5)
    assert (training.model.frozen_at, agent_of(training.model).moves("")) == (0, [5])
    assert training.played < training.episodes


def test_its_table_overrules_its_weights_which_no_longer_change(tmp_path):
    run = trained("5x5x4+gravity", 6001, starts="mistakes", starts_every=3000, freeze_below=10**6)
    before = run.state()
    save_checkpoint(run, tmp_path / "c.npz")
    resumed = load_checkpoint(tmp_path / "c.npz")
    run.advance_to(8000)
    for games in (6002, 7000, 8000):
        resumed.advance_to(games)
    state, referee = run.state(), referee_of("5x5x4+gravity")
    np.testing.assert_equal(dict(resumed.state()), dict(state))
    assert np.array_equal(state["weights"], before["weights"])
    assert len(state["table.total"]) > len(before["table.total"]) > 0

    # The table's key is the marks of the side to move, and then those of the other.
    def key(text):
        sides = (mover(text), "XO".replace(mover(text), ""))
        rows = [text[start : start + 5] for start in range(0, 25, 5)]
        images = text, "".join(row[::-1] for row in rows)
        return min(
            tuple(sum(1 << s for s, mark in enumerate(image) if mark == side) for side in sides)
            for image in images
        )

    keys = zip(state["table.mover"].tolist(), state["table.other"].tolist(), strict=True)
    table, used = dict(zip(keys, state["table.total"].tolist(), strict=True)), 0
    for x, o in state["starts"][:100].tolist():
        text = "".join("X" if x >> s & 1 else "O" if o >> s & 1 else "." for s in range(25))
        for square in referee.free(text):
            child = after(text, square)
            expected = value_from_arrays(state, referee, child)
            if key(child) in table:
                expected, used = table[key(child)] / math.hypot(2**14, table[key(child)]), used + 1
            assert (rated(run, text)[square] + 1) % 2 - 1 == pytest.approx(expected)
    assert used > 50


@pytest.mark.parametrize("name", ["starts", "codes", "weights"])
def test_a_damaged_checkpoint_is_refused(tmp_path, name):
    save_checkpoint(trained("connect4", 5, starts="random", starts_every=9), tmp_path / "c.npz")
    arrays = dict(np.load(tmp_path / "c.npz"))
    arrays[name] = ~arrays[name] if name == "starts" else arrays[name][1:]
    np.savez(tmp_path / "c.npz", **arrays)
    with pytest.raises(noughts.InputError, match="damaged"):
        load_checkpoint(tmp_path / "c.npz")


@pytest.mark.parametrize("board", ["1x2x2", "3x3x3", "8x8x5", "1x64x3+misere", "64x1x2+gravity"])
def test_it_needs_no_settings_on_any_board(board):
    squares = Board.model_validate(board).squares
    assert noughts.train("n-tuple", board=board, episodes=20).moves("." * squares)
