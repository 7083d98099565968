"""Claims that exact computation settles. `exact` is kept for a value that matches in full."""

from collections.abc import Iterator

import pandas as pd

from noughts.agents.catalog import OPPONENTS, player
from noughts.core.graph import Graph
from noughts.core.minimax import minimax, move_values
from noughts.core.odds import odds_by_seat
from noughts.judging.judge import proof_record
from noughts.judging.verdict import BEST_PLAY
from noughts.replication import published
from noughts.replication.claims.verdicts import CONSISTENT, EXACT, Claim, given, rounds_to, slashed
from noughts.reporting.tables import RESULTS


def random_games(replay: pd.DataFrame, graph: Graph) -> Iterator[Claim]:
    runs = {(row["variation"], row["games"]): row for _, row in replay.iterrows()}
    for (variation, games), printed in published.RANDOM_GAMES.items():
        counts = tuple(runs[variation, games][result] for result in RESULTS)
        claim = f"X wins / O wins / draws in {games:,} games of {variation}"
        yield Claim(claim, slashed(printed), slashed(counts), given(counts == printed, EXACT))

    chances = {kind: [100 * row[p] for p in RESULTS.values()] for (kind, _), row in runs.items()}
    for variation, rough in published.ROUGH_CHANCES.items():
        yield Claim(
            f"The chances of X / O / a draw in {variation}, in %",
            f"about {slashed(rough)}",
            slashed(chances[variation], 1),
            given(rounds_to(chances[variation], rough, 10), CONSISTENT),
        )
    best_play = BEST_PLAY[int(minimax(graph)[0])]
    yield Claim("The result of best play", "draw", best_play, given(best_play == "draw", EXACT))


def two_bots(graph: Graph) -> Iterator[Claim]:
    """The rest of that post is about bots that we can only reconstruct, to fit what it says."""
    values = move_values(graph)[graph.moves(0)].tolist()
    yield Claim(
        "The first move matters little",
        "in words only",
        f"with best play {values.count(0)} of the {len(values)} openings draw",
        given(len(set(values)) == 1, CONSISTENT),
    )


def console_game(graph: Graph) -> Iterator[Claim]:
    ours = [tuple(square + 1 for square in line) for line in graph.board.line_squares()]
    same = sorted(ours) == sorted(published.WINNING_LINES)
    printed, found = (f"{len(lines)} lines" for lines in (published.WINNING_LINES, ours))
    yield Claim("Its list of winning lines is complete", printed, found, given(same, EXACT))


def blind_planner(graph: Graph) -> Iterator[Claim]:
    blind, cured = (proof_record(player(name, graph)) for name in ("blind", "blind-draws"))
    yield Claim(
        "The planner can lose, because it can't tell a draw from a loss",
        "yes",
        f"{blind['blunders']:,} blunders, and {cured['blunders']:,} once it counts draws",
        given(not blind["unbeatable"] and cured["unbeatable"], CONSISTENT),
    )


def untrained(graph: Graph) -> Iterator[Claim]:
    """An agent that knows nothing ties on every move, so it is the `random` player."""
    agent = player("random", graph)
    faults = proof_record(agent)["suboptimal"]
    for claim, printed, found in (
        ("Positions with a move to make", published.POSITIONS, int(graph.playable.sum())),
        ("Sub-optimal positions before training", published.SUBOPTIMAL[0], faults),
    ):
        yield Claim(claim, f"{printed:,}", f"{found:,}", given(printed == found, EXACT))
    for opponent in OPPONENTS:
        odds = odds_by_seat(graph, agent.policy, player(opponent, graph).policy)["both"]
        rounded, ours = published.ODDS[0, opponent], [100 * chance for chance in odds]
        yield Claim(
            f"Win / draw / loss against {opponent} before training, in %",
            slashed(rounded, 2),
            slashed(ours, 3),
            given(rounds_to(ours, rounded, 0.01), CONSISTENT),
        )
