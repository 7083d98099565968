"""Proofs and matches that need no graph, checked on games small enough for the referee."""

import time
from dataclasses import replace

import numpy as np
import pytest

import noughts
from noughts.agents.agent import Agent, Doubt
from noughts.agents.catalog import Player, player
from noughts.core.graph import graph_of
from noughts.games.lines import rules
from noughts.judging import sentences
from noughts.judging.arena import stat_sheet
from noughts.judging.judge import Budget, Interrupted, judge, within_budget
from noughts.judging.prover import Reach

from referee import Referee, after, mover
from variants import SMALL_BOARDS, answer_of, board_of, fallible

pytestmark = pytest.mark.xdist_group("search")  # much to compile
CONNECT_FOUR = board_of("connect4")


@pytest.fixture(scope="module", autouse=True)
def _compiled():
    """Or compiling would use up the short budgets here."""
    judge(Player("random", CONNECT_FOUR), Budget(0.1, 100))


def judge_within(agent, *budget):
    return within_budget(agent, Budget(*budget))


class Asked(Agent):
    """An agent that has no table."""

    name = "bot"

    def __init__(self, board, answer, seats="XO"):
        self.game, self._answer, self.seats = board, answer, tuple(seats)

    def answer(self, boards):
        return self._answer(boards)

    def basis(self, seat):
        return "data"


def replayed(referee, agent, seat, line):
    """The last board of a game, in which every move must be legal, and the agent's its own."""
    text = referee.empty
    for square in line:
        assert square - 1 in (agent if mover(text) == seat else referee.free)(text)
        text = after(text, square - 1)
    return text


def mirror(boards):
    """O takes the square opposite. On one row, that stops any line that crosses the middle."""
    unanswered = (boards[:, ::-1] == 1) & (boards == 0)
    return unanswered.astype(float)


@pytest.mark.parametrize("slips", [0, 0.05])
@pytest.mark.parametrize("board", SMALL_BOARDS, ids=lambda board: board.name)
def test_the_verdict_is_the_referees(board, slips):
    referee = Referee(**board.model_dump())
    agent = fallible(referee, 2, slips)
    verdict = judge_within(Asked(board, answer_of(agent)), 60, 100)
    for seat, found in verdict.seats.items():
        line, reached = referee.losing_line(agent, seat), referee.reached(agent, seat)
        worst = min(referee.value(text, seat) for text in reached if not referee.free(text))
        assert found.unbeatable == (line is None)
        assert found.secures_value == (worst >= referee.value(referee.empty, seat))
        if line is None:
            pair = (agent, referee.free) if seat == "X" else (referee.free, agent)
            odds = referee.odds(*pair)[:: 1 if seat == "X" else -1]
            assert (found.positions_walked, found.odds) == (
                len(reached),
                {"random": pytest.approx(odds)},
            )
            continue
        end = replayed(referee, agent, seat, found.losing_line)
        assert referee.winner(end) not in (seat, None)
        assert found.losing_line == line or not found.shortest
        if fatal := found.fatal_move:
            before = replayed(referee, agent, seat, found.losing_line[: fatal.ply - 1])
            values = [
                referee.value(after(before, s - 1), seat) for s in (fatal.square, *fatal.better)
            ]
            assert values[0] == -1 < min(values[1:])


def test_a_searching_player_is_beaten_at_connect_four():
    bot, referee = Player("search:4", CONNECT_FOUR), Referee(6, 7, 4, gravity=True)
    verdict = judge_within(bot, 100, 1)  # too little memory to get there by walking

    def moves(text):
        return np.flatnonzero(bot.answer(np.int8([["O.X".index(c) - 1 for c in text]]))).tolist()

    for seat, found in verdict.seats.items():
        assert referee.winner(replayed(referee, moves, seat, found.losing_line)) not in (seat, None)
        assert found.losing_columns == [(square - 1) % 7 + 1 for square in found.losing_line]
        assert "may not be the shortest" in sentences.loss(found, CONNECT_FOUR)[0]
    assert (verdict.unbeatable, verdict.best_play) == (False, "X wins")


@pytest.mark.parametrize(("megabytes", "stop"), [(1000, "budget"), (0, "memory")])
def test_undecided_never_reads_as_safe(megabytes, stop):
    verdict = judge_within(Asked(board_of("1x64x40"), mirror, "O"), 0.3, megabytes)
    found = verdict.to_dict()["seats"]["O"]
    assert not verdict
    assert (verdict.unbeatable, found["unbeatable"], found["secures_value"]) == (None, None, None)
    assert found["stopped_by"] == stop
    assert "undecided" in verdict.headline
    assert "unbeatable" not in verdict.headline + repr(verdict)


def test_a_slow_agent_is_not_handed_more_than_the_budget_allows():
    def slow(boards):
        asked.append(len(boards))
        time.sleep(0.05 * len(boards))
        return mirror(boards)

    asked = []
    assert judge_within(Asked(board_of("1x64x40"), slow, "O"), 0.5, 100).unbeatable is None
    assert sum(asked) <= 10 + 4


def test_ctrl_c_keeps_what_is_known():
    def interrupt(progress):
        if progress.seats["O"].safe_plies == 3:
            raise KeyboardInterrupt

    with pytest.raises(Interrupted, match="undecided, with no loss within 3 plies"):
        judge_within(Asked(board_of("1x64x40"), mirror, "O"), 5, 100, interrupt)


def test_a_loss_that_does_not_replay_is_neither_shown_nor_forgotten():
    agent = Asked(board_of("1x8x5"), lambda boards: mirror(boards) * 0, "O")
    agent.sample, agent.loses = mirror, lambda side, line: False
    (found,) = judge_within(agent, 0.5, 100).seats.values()
    assert (found.unbeatable, found.losing_line, found.stopped_by) == (None, None, "erratic")
    assert judge_within(Asked(agent.game, mirror, "O"), 60, 100)


def test_a_complete_walk_proves_nothing_without_evidence():
    agent = Asked(board_of("1x8x5"), mirror, "O")
    agent.basis = lambda seat: Doubt("sampled", "It tosses a real coin.")
    verdict = judge_within(agent, 60, 100)
    assert (verdict.unbeatable, verdict.stopped_by, verdict.evidence) == (None, "sampled", None)
    assert (verdict.caveats, verdict.seats["O"].odds) == (["It tosses a real coin."], {})


def test_a_loss_that_the_walk_misses_limits_what_the_walk_claims():
    agent = Asked(board_of("1x64x40"), mirror, "O")
    agent.sample = lambda boards: mirror(boards) * 0
    (found,) = judge_within(agent, 30, 100).seats.values()
    assert (found.unbeatable, len(found.losing_line), found.safe_plies) == (False, 1, 0)


def test_a_loss_that_was_seen_is_not_overruled_by_asking_again():
    board = board_of("3x3x3")
    agent = Asked(board, Player("perfect", board).answer)
    agent.sample = lambda boards: np.zeros(boards.shape)
    assert noughts.verify(agent)
    assert noughts.verify(agent, budget=60).unbeatable is False


def test_a_walk_that_fails_for_memory_is_not_taken_up_again(monkeypatch):
    def step(reach, answer, batch):
        if reach.seat == "O" and not failed:
            failed.append(reach)
            raise MemoryError
        assert reach not in failed
        real_step(reach, answer, batch)

    failed, real_step, board = [], Reach.step, board_of("3x3x3")
    monkeypatch.setattr(Reach, "step", step)
    seats = judge_within(Player("perfect", board), 1.5, 100).seats
    assert (seats["O"].unbeatable, seats["O"].stopped_by) == (None, "memory")


@pytest.mark.parametrize(
    ("name", "seat", "headline"),
    [
        ("random", "O", "random can be beaten as O, like any agent."),
        ("random", "both", "random can be beaten as X. It can be beaten as O, like any agent."),
        ("perfect", "X", "perfect always gets the game's value as X. It never gives up value."),
    ],
)
def test_the_first_line_gives_no_praise_for_a_seat_that_all_lose(name, seat, headline):
    assert noughts.verify(name, board="3x4x3+gravity", seat=seat).headline == headline


def first_column(boards):
    """It forfeits once that is full."""
    return np.eye(boards.shape[1])[rules.landing_squares(CONNECT_FOUR, boards)[:, 0]] * (
        boards[:, :1] == 0
    )


def test_a_forfeit_is_a_loss():
    (found,) = judge_within(Asked(CONNECT_FOUR, first_column, "X"), 30, 100).seats.values()
    assert (found.losing_columns, found.shortest) == ([1] * 6, True)
    assert (found.fatal_move.forfeit, found.fatal_move.ply) == (True, 7)


@pytest.mark.parametrize("name", ["3x3x3+misere", "3x4x3+gravity"])
def test_players_answer_as_their_tables_do(name):
    graph = graph_of(board_of(name))
    boards = graph.boards(np.flatnonzero(graph.playable))
    for name in ("random", "heuristic", "perfect"):
        listed = player(name, graph)
        assert (Player(name, graph.game).answer(boards) == listed.answer(boards)).all()


def test_both_kinds_of_match_follow_the_exact_odds_forfeits_included():
    graph = graph_of(board_of("3x4x3+gravity"))
    careful, careless = player("heuristic", graph), player("random", graph)
    careless = replace(careless, policy=0.9 * careless.policy)
    listed = stat_sheet(careless, careful, 20_000, 1)
    sampled = stat_sheet(Asked(graph.game, careless.answer), careful, 20_000, 1)
    for exact, seating in zip(listed["seatings"], sampled["seatings"], strict=True):
        assert exact["p_x"] + exact["p_draw"] + exact["p_o"] == pytest.approx(1)
        assert (seating["games"], seating["p_x"]) == (10_000, None)
        for key in ("lengths", "openings"):
            odds = {next(iter(part.values())): (part["p_x"], part["p_o"]) for part in exact[key]}
            for part in [*exact[key], *seating[key]]:
                shares = part["x_wins"] / 10_000, part["o_wins"] / 10_000
                assert shares == pytest.approx(odds[next(iter(part.values()))], abs=0.015)
