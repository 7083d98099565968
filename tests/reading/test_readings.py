"""One table can mean several agents. The usual one is judged, and plausible others are offered."""

import json
import re

import numpy as np
import pytest
from known_tables import GRAPH, TEXTS, assert_plays, best, cells, known, mover, nine, triples

import noughts
from noughts import InputError
from noughts.game.policy import greedy
from noughts.game.solver import minimax
from noughts.players.export import csv_lines

from helpers import played, position


def offered(table, **options):
    return {one.options: one.policy for one in noughts.load(table, **options).alternatives}


def test_beads_may_be_drawn():
    beads = {
        board: {square: 20 if square in best(values) else 1 for square in values}
        for board, values in known("perfect:O").items()
    }
    drawn = noughts.load(beads, answers="probabilities")
    assert drawn.policy[GRAPH.moves(position(GRAPH, "X........"))] * 27 == pytest.approx(
        [1, 1, 1, 20, 1, 1, 1, 1]
    )
    assert np.array_equal(offered(beads)["--answers probabilities"], drawn.policy)
    assert noughts.verify(beads).unbeatable
    assert not noughts.verify(drawn).unbeatable
    assert not offered(beads, answers="values", ties="all")


def test_values_below_zero_are_no_probabilities():
    with pytest.raises(InputError, match="aren't probabilities"):
        noughts.load(known("perfect:O"), answers="probabilities")


@pytest.mark.parametrize("shift", [0, 1])
def test_a_plain_table_of_results_is_only_asked_about_its_ties(shift):
    table = {b: nine({s: q + shift for s, q in v.items()}) for b, v in known("perfect").items()}
    assert set(offered(table)) == {"--ties first", "--ties last"}


def test_a_high_number_on_a_taken_square_may_be_played():
    table = {board: nine(values, -5) for board, values in known("perfect:O").items()}
    assert "--no-mask" not in offered(table)
    table["X........"][0] = 3
    unmasked = noughts.load(table, mask=False)
    assert (played(unmasked, "X........"), unmasked.fouls) == (
        [],
        {position(GRAPH, "X........"): 0},
    )
    assert np.array_equal(offered(table)["--no-mask"], unmasked.policy)
    assert not noughts.verify(unmasked).unbeatable
    with pytest.raises(InputError, match=r"square 1 on X\.{8}.*--faults forfeit"):
        noughts.load(table, mask=False, faults="error")


def test_an_illegal_chosen_move_may_forfeit():
    table = {board: best(values)[0] for board, values in known("perfect:O").items()}
    table["X........"] = 0
    forfeiting = noughts.load(table, faults="forfeit")
    assert played(forfeiting, "X........") == []
    assert np.array_equal(offered(table)["--faults forfeit"], forfeiting.policy)


def test_unlisted_moves_may_never_be_played():
    table = {
        b: {s: 3 * q - 1 for s, q in v.items() if q >= 0} for b, v in known("perfect:X").items()
    }
    assert np.array_equal(
        offered(table)["--absent worst"], noughts.load(table, absent="worst").policy
    )


def csv_of(header, row):
    return lambda chosen: "\n".join([header, *(row(b, s) for b, s in chosen.items())])


ONE_MOVE = {
    "columns": csv_of("state,move,value", lambda b, s: f"{b},{s},-0.{s}1"),
    "report": csv_of(
        "state,value,move,mover," + ",".join(f"p{n}" for n in range(9)),
        lambda b, s: f"{b},-1,{s},{mover(b)}" + ",0.1" * 9,
    ),
    "no header": csv_of("", lambda b, s: f"{b},{s},-0.5"),
    "map": lambda chosen: {b: {s: -0.5} for b, s in chosen.items()},
    "record": lambda chosen: {b: {"score": -1, "best_move": s} for b, s in chosen.items()},
    "score first": lambda chosen: {b: (s % 2, s) for b, s in chosen.items()},
    "score last": lambda chosen: {b: (divmod(s, 3), -0.5) for b, s in chosen.items()},
}


@pytest.mark.parametrize("form", ONE_MOVE)
def test_one_move_for_each_board_means_that_move(form, tmp_path):
    chosen = {board: best(values)[0] for board, values in known("cpu2").items()}
    data = ONE_MOVE[form](chosen)
    (tmp_path / "table").write_text(data if isinstance(data, str) else json.dumps(data))
    assert_plays(noughts.load(tmp_path / "table"), {b: {s: 1} for b, s in chosen.items()})


def side(board):
    return 1 if mover(board) == "X" else -1


def by_key(key):
    return lambda table: json.dumps({str(key(b, s)): q for b, s, q in triples(table)})


TEXT = {
    "a dash before the move": by_key(lambda b, s: f"{b.replace('.', ' ')}-{s}"),
    "underscores throughout": by_key(lambda b, s: f"{b.replace('.', '_')}_{s}"),
    "the mover after": by_key(lambda b, s: f"{b}|{mover(b)}-{s}"),
    "the mover before": by_key(lambda b, s: f"{mover(b)}:{b}:{s}"),
    "a numbered mover": by_key(lambda b, s: ((tuple(cells(b)), side(b)), divmod(s, 3))),
    "a numbered mover before": by_key(lambda b, s: (side(b), tuple(cells(b)), s)),
    "the move before": by_key(lambda b, s: (s, b)),
    "spaced rows": lambda t: json.dumps({f"{b[:3]} {b[3:6]} {b[6:]}": v for b, v in t.items()}),
    "marks on taken squares": lambda t: json.dumps(
        {b: [t[b].get(s, 0) if c == "." else c for s, c in enumerate(b)] for b in t}
    ),
    "records of lists": lambda t: json.dumps({b: {"q": nine(v), "n": 3} for b, v in t.items()}),
    "a row a line": lambda t: "\n".join(json.dumps([[*b], s, q]) for b, s, q in triples(t)),
    "a key a line": lambda t: "\n".join(json.dumps({b: v}) for b, v in t.items()),
    "a printed dict": lambda t: str(
        {(tuple(cells(b)), s): np.float64(q) for b, s, q in triples(t)}
    ),
}


@pytest.mark.parametrize("form", TEXT)
def test_more_ways_to_write_a_table(form, tmp_path):
    (tmp_path / "table.txt").write_text(TEXT[form](known("young")))
    assert_plays(noughts.load(tmp_path / "table.txt"), known("young"))


def test_a_mover_in_the_key_parts_games_that_either_mark_starts():
    table, swap = known("young"), str.maketrans("XO", "OX")
    data = {(board, mover(board)): values for board, values in table.items()}
    data |= {
        (b.translate(swap), m.translate(swap)): dict.fromkeys(v, 7) for (b, m), v in data.items()
    }
    assert_plays(noughts.load(data, marks="X,O"), table)


def test_a_board_that_is_padded_in_front_is_not_read_one_square_out():
    padded = {(" ", *board.replace(".", " ")): values for board, values in known("young").items()}
    with pytest.raises(InputError, match="padding"):
        noughts.load(padded)


@pytest.mark.parametrize(("sign", "seat"), [(1, "X"), (-1, "O")])
def test_values_of_positions_show_whose_they_are(sign, seat):
    noise = np.random.default_rng(1).random(len(TEXTS)) * (GRAPH.result == 0) / 10
    verdict = noughts.verify(dict(zip(TEXTS, (sign * minimax(GRAPH) + 1) / 2 + noise, strict=True)))
    assert (list(verdict.seats), verdict.unbeatable) == ([seat], True)


def test_a_refusal_shows_an_entry_and_a_reader_that_runs(tmp_path):
    table, path = known("young"), tmp_path / "table.json"
    path.write_text(json.dumps({b: {s: [3, q] for s, q in v.items()} for b, v in table.items()}))
    with pytest.raises(InputError, match=r"'\.{9}': \{'\d': \[3, .*--reader") as refusal:
        noughts.load(path)
    reader = re.search("def read.*", str(refusal.value))[0]
    reader = reader.replace("json.load(open(path))", "json.loads(path.read_text())")
    exec(reader.replace(": entry for", ": {s: q for s, (_, q) in entry.items()} for"), names := {})
    assert_plays(noughts.load(names["read"](path)), table)


@pytest.mark.parametrize("board", ["3x3x3+misere", "3x4x3+gravity", "6x3x2+gravity"])
def test_variants_survive_export(board, tmp_path):
    agent = noughts.load("perfect", board=board)
    (tmp_path / "export.csv").write_text("".join(csv_lines(agent)))
    assert np.array_equal(noughts.load(tmp_path / "export.csv", board=board).policy, agent.policy)


def table_of(agent, name_move, sign=1):
    graph = agent.graph
    return {
        graph.board.text(graph.code[at]): {
            name_move(int(graph.square[move])): sign * agent.ratings[move]
            for move in graph.moves(at)
        }
        for at in np.flatnonzero(graph.playable)
    }


def test_with_gravity_a_move_may_be_a_square_or_a_column():
    agent = noughts.load("perfect", board="3x3x3+gravity")
    columns = table_of(agent, lambda square: square % 3)
    lists = {board: [values.get(c, 0.0) for c in range(3)] for board, values in columns.items()}
    for table in (table_of(agent, int), table_of(agent, lambda s: s % 3 + 1), columns, lists):
        read = noughts.load(table, board="3x3x3+gravity")
        assert np.array_equal(read.policy, greedy(agent.graph, agent.ratings))


def test_under_misere_reversed_signs_show_in_needless_losses():
    agent = noughts.load("perfect", board="3x3x3+misere")
    assert np.array_equal(
        noughts.load(table_of(agent, int), board="3x3x3+misere").policy, agent.policy
    )
    with pytest.raises(InputError, match="--values-for opponent"):
        noughts.load(table_of(agent, int, -1), board="3x3x3+misere")
