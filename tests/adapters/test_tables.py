"""Real tables, the options, exports, and files that must be refused."""

import gzip
import io
import json
import re
import zipfile
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import noughts
from noughts import InputError
from noughts.adapters.names import parse
from noughts.adapters.options import flags_as_settings
from noughts.agents.catalog import PLAYERS
from noughts.agents.export import csv_rows
from noughts.learning.catalog import make_learner, presets
from noughts.learning.checkpoint import save_checkpoint
from noughts.learning.training import Training

import referee
from helpers import outside_data, summary, text_of, texts_of

# By seat: sub-optimal positions, plies of the shortest loss, and wins against random.
REAL = {
    "tuples-a.json": {"X": (0, 0, 0.989583), "O": (0, 0, 0.868430)},
    "tuples-b.json": {"X": (1, 0, 0.986979), "O": (15, 5, 0.844444)},
    "spaces.json": {"X": (1, 0, 0.976562), "O": (9, 7, 0.850617)},
    "dashes-x-only.json": {"X": (35, 6, 0.971354)},
    "position-values.json": {"X": (3, 8, 0.976562)},
    "policy_p1": {"X": (8, 6, 0.940104)},
}
SMALL = {".........": {"0": -0.5, "8": -0.5}, "X...O....": {"1": 0.5, "8": 0.5}}


@pytest.mark.parametrize("name", REAL)
def test_real_tables(name):
    verdict = noughts.verify(outside_data(f"agents/{name}"))
    assert verdict.seats.keys() == REAL[name].keys()
    for seat, (suboptimal, plies, wins) in REAL[name].items():
        found = verdict.seats[seat]
        assert (found.suboptimal, len(found.losing_line or [])) == (suboptimal, plies)
        assert found.unbeatable == (plies == 0)
        assert found.odds["random"].win == pytest.approx(wins, abs=1e-6)


PUBLISHED = [
    ("agents/pickled-dict.npy", {}, "112* / -"),
    ("agents/pickled-dict.npy", {"ties": "first"}, "45* / -"),
    ("published/by-seat.pkl.gz", {}, "0 / 0"),
    ("published/pairs.pkl.gz", {}, "10* / -"),
    ("published/policy_p2.gz", {}, "- / 21*"),
    ("published/Agent2_policy.gz", {}, "- / 2"),
    ("published/pickled.npy.gz", {}, "3 / 1"),
    ("published/lists.pkl.gz", {}, "18* / -"),
    ("published/q-table-o.csv.gz", {}, "- / 0"),
    ("published/policy_second.bin.gz", {"base3": "high-first"}, "- / 10*"),
    ("published/argmax.pkl.gz", {"ties": "first"}, "9* / 49*"),
    ("published/positions.pickle.gz", {"seat": "both", "ties": "last"}, "10* / 45*"),
    ("published/matchboxes.json.gz", {"answers": "probabilities"}, "- / 1459*"),
    ("published/all-boards-x.pickle.gz", {"view": "absolute", "marks": "-1,1,0"}, "0 / -"),
]


@pytest.mark.slow
@pytest.mark.parametrize(("name", "options", "expected"), PUBLISHED)
def test_published_tables(name, options, expected):
    assert summary(noughts.verify(outside_data(name), **options)) == expected


def test_it_says_how_a_table_was_read():
    table = SMALL | {"XXX......": {"4": 1}, "XXXOO....": {"5": 1, "6": 1}, "it's": 10}
    verdict = noughts.verify(table)
    notes = " ".join(verdict.notes)
    assert verdict.positions_known == 2
    for words in ("counted from 0", "only the seat X", "used: 4", "1 on boards that no game"):
        assert words in notes
    assert "2 on finished games and 1 key with no board" in notes


@pytest.mark.parametrize(
    ("options", "opening", "later"),
    [
        ({}, [2, 3, 4, 5, 6, 7, 8], [2, 9]),
        ({"ties": "first"}, [2], [2]),
        ({"ties": "last", "absent": "worst"}, [9], [9]),
        ({"absent": "0,5"}, [2, 3, 4, 5, 6, 7, 8], [2, 3, 4, 6, 7, 8, 9]),
        ({"absent": -1}, [1, 9], [2, 9]),
    ],
)
def test_absent_values_and_ties(options, opening, later):
    agent = noughts.load(SMALL, **options)
    assert (agent.moves("........."), agent.moves("X...O....")) == (opening, later)
    assert agent.moves("XXOO.OX.X") == [5, 8]  # the seat that it knows nothing of


def test_doubtful_numbering_is_refused():
    table = {".........": {"5": 1.0}}
    with pytest.raises(InputError, match="`--count-from 0` or `--count-from 1`"):
        noughts.load(table)
    assert noughts.load(table, count_from=1).moves(".........") == [5]


def test_marks_of_ones_own():
    table = {"-----A--Z": {"0": 1}, "--------A": {"0": 1, "7": 2}}
    assert noughts.load(table, marks="A,Z").moves("........X") == [8]


def test_seat_chooses_for_any_agent(tmp_path):
    assert list(noughts.verify("cpu2", seat="o").seats) == ["O"]
    both = noughts.verify(SMALL, seat="both")
    assert both.seats["O"].odds == noughts.verify("random").seats["O"].odds
    (tmp_path / "first.py").write_text("def move(board): return board.index('.')")
    hunter = noughts.verify(f"hunter:{tmp_path}/first.py:move", seat="O")
    assert (list(hunter.seats), hunter.unbeatable) == (["O"], True)
    assert parse(f"hunter:{tmp_path}/first.py:move").path == tmp_path / "first.py"


def assert_round_trip(agent, tmp_path, board=None):
    path = tmp_path / "export.csv"
    path.write_text(
        "".join(",".join(row) + "\n" for row in (map(str, one) for one in csv_rows(agent)))
    )
    before, after = noughts.verify(agent), noughts.verify(path, board=board)
    assert before.seats.keys() == after.seats.keys()
    for seat, found in before.seats.items():
        for field in ("unbeatable", "blunders", "missed_wins", "losing_line", "odds"):
            assert getattr(after.seats[seat], field) == getattr(found, field)


@pytest.mark.parametrize("name", [*PLAYERS, "hunter:cpu2"])
def test_players_survive_export(name, tmp_path):
    assert_round_trip(noughts.load(name), tmp_path)


@pytest.mark.parametrize("episodes", [0, 1, 25, 3000])
@pytest.mark.parametrize("learner", ["published", "td", "bounds"])
def test_learners_survive_export(learner, episodes, tmp_path):
    assert_round_trip(noughts.train(learner, episodes=episodes), tmp_path)


@pytest.mark.parametrize("options", [{"ties": "last"}, {"absent": "worst", "ties": "first"}])
def test_options_survive_export(options, tmp_path):
    assert_round_trip(noughts.load(SMALL, **options), tmp_path)
    assert_round_trip(noughts.load(lambda board: [0] * 9, seat="O", **options), tmp_path)


def test_a_larger_board_survives_export(tmp_path):
    assert_round_trip(noughts.train(episodes=500, board="3x4x3"), tmp_path, "3x4x3")
    with pytest.raises(InputError, match="--board"):
        noughts.load(tmp_path / "export.csv")


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def npz(**members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(f"{name}.npy", member)
    return file.getvalue()


HUGE = npy(np.zeros(9)).replace(b"(9,), }" + b" " * 11, b"(900000000000,), }")
MANY_ROWS = npy(np.zeros((300_000, 9), np.int8))
BAD = {
    "empty": (b" \n", "empty"),
    "truncated JSON": (json.dumps(SMALL)[:-9], "truncated"),
    "truncated CSV": ("board,square,value\n.........,1,0.5\n.........,2", "truncated"),
    "CSV cut in a board": ("board,square,value\n.........,1,0.5\n....", "truncated"),
    "truncated array": (npy(np.zeros((50, 9)))[:-9], "truncated"),
    "truncated archive": (npz(q=npy(np.zeros(9)))[:-9], "truncated"),
    "prose": ("Dear reader,\nthis is no table.\n", "not a table"),
    "other JSON": ('{"name": "x", "sizes": [1, 2], "more": {"a": null}}', "not a table"),
    "other CSV": ("name,age\nAda,36\n", "not a table"),
    "other array": (npy(np.ones((4, 4))), "not a table"),
    "picture": (b"\x89PNG\r\n\x1a\n\0\0\0", "not a table"),
    "no entries": ('{".........": {}}', "no moves or values"),
    "deep": ("[" * 100_000, "nested"),
    "deep entry": ('{".........": ' + "[" * 50 + "]" * 50 + "}", "nested"),
    "NaN": ('{".........": {"0": NaN, "1": 0.5}}', "NaN"),
    "NaN in CSV": ("board,square,value\n.........,1,nan\n", "NaN"),
    "word": ('{".........": {"0": "high"}}', "'high' where a number"),
    "accountant's minus": (".........,0,(0.5)\n", "where a number"),
    "short list": ('{"X........": [0.1, 0.2]}', "2 values for 9 squares"),
    "repeated key": ('{".........": {"0": 1}, ".........": {"0": 2}}', "twice"),
    "two spellings": (
        '{"X........": {"8": 1}, "x--------": {"8": 2}, ".........": {"0": 1, "1": 0}}',
        "twice",
    ),
    "repeated row": (".........,0,0.5\n.........,0,0.25\n", "twice"),
    "two tables": (json.dumps({"a": SMALL, "b": SMALL}), "several tables: a, b"),
    "unclear columns": ("board,square,mean,spread\n" + ".........,1,0.5,0.1\n" * 2, "aren't clear"),
    "thousands": ('.........,0,"1,234"\n.........,1,0.5\n', "thousands"),
    "impossible": ('{"XXXXXXXX.": {"8": 1}}', "no legal move"),
    "array that claims to be huge": (HUGE, "256 MB"),
    "arrays of very many rows": (npz(keys=MANY_ROWS, values=MANY_ROWS), "4,000,000 items"),
    "very many lists": ("[" + "[]," * 2_000_000 + "[]]", "4,000,000 items"),
    "very many rows": (gzip.compress(b".........;1;0\n" * 1_100_000), "4,000,000 items"),
    "gzip that unpacks to much": (gzip.compress(bytes(1 << 20)) * 100, "64 MB"),
    "zipped array that does": (npz(q=HUGE), "256 MB"),
}


@pytest.mark.parametrize("case", BAD)
def test_bad_files_get_one_line(case, tmp_path):
    (content, words), path = BAD[case], tmp_path / "table"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    with pytest.raises(InputError) as refusal:
        noughts.load(path)
    assert words in str(refusal.value).replace(str(path), "")
    assert str(path) in str(refusal.value)
    assert "\n" not in str(refusal.value)


WORDS = st.sampled_from(
    [
        *SMALL,
        "X........",
        "000000001",
        "(0,0,0,0,1,0,0,0,0)",
        ".........:4",
        "board",
        "move",
        "value",
        "row",
        "col",
        "0",
        "1",
        "4",
        "1,1",
        "0.5",
        "-1",
        "[]",
        "[0, 1]",
        "",
        "X",
        "O",
    ]
)
SCALARS = st.none() | st.booleans() | st.integers(-1, 9) | st.integers() | st.floats() | WORDS
NESTED = st.recursive(
    SCALARS, lambda inner: st.lists(inner) | st.dictionaries(WORDS, inner), max_leaves=6
)
LINES = st.lists(st.lists(WORDS).map(";".join)).map("\n".join)


@settings(max_examples=200)
@given(
    st.dictionaries(WORDS, NESTED, max_size=3) | st.lists(NESTED, max_size=3) | LINES,
    st.sampled_from([None, "low-first"]),
)
def test_any_data_gives_a_policy_or_a_refusal(graph, data, base3):
    try:
        agent = noughts.load(data, base3=base3)
    except InputError as refusal:
        assert len(str(refusal).splitlines()) == 1  # noqa: PT017
    else:
        totals = np.add.reduceat(agent.policy, graph.first[:-1][graph.playable])
        assert np.allclose(totals, 1)


def test_advice_for_the_config_names_settings():
    assert flags_as_settings("`--values-for X`, or see --count-from or --no-symmetry") == (
        "`values_for: X`, or see count_from or symmetry: false"
    )


def test_a_file_over_the_limit(tmp_path):
    with (tmp_path / "large.json").open("wb") as file:
        file.truncate(257 << 20)
    with pytest.raises(InputError, match="256 MB"):
        noughts.load(tmp_path / "large.json")


@pytest.mark.parametrize("kept", [2, 40, 300, -30])
def test_a_truncated_checkpoint(kept, graph, tmp_path):
    path = tmp_path / "0.npz"
    save_checkpoint(Training(graph, make_learner(presets()["published"]), 1), path)
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(InputError, match="damaged"):
        noughts.load(path)


@pytest.mark.parametrize(
    ("spec", "words"),
    [("perfct", "Did you mean 'perfect'"), ("no.json", "can't read no.json"), ("../..", "regular")],
)
def test_names_of_nothing(spec, words):
    with pytest.raises(InputError, match=words):
        noughts.load(spec)


@pytest.mark.parametrize("typo", ["X.......", "X....Z...", ""])
@pytest.mark.parametrize("place", [0, 5])
def test_a_row_with_a_mistyped_board_is_never_skipped(typo, place, tmp_path):
    lines = [f"{'.' * n}X{'.' * (8 - n)},{m + 1},0.5" for n in range(9) for m in range(9) if m != n]
    lines.insert(place if typo else 5, f"{typo},2,9.5")
    (tmp_path / "q.csv").write_text("\n".join(["board,square,value", *lines]))
    with pytest.raises(InputError, match=f"board can't be read.*'{typo}': .*9.5"):
        noughts.load(tmp_path / "q.csv")


def test_probabilities_whose_largest_is_always_right_are_undecided():
    graph, perfect = (agent := noughts.load("perfect")).graph, agent.ratings + 2
    table = {}
    for at in np.flatnonzero(graph.playable):
        moves, weights = graph.moves(at), np.zeros(9)
        weights[graph.action[moves]] = perfect[moves] / perfect[moves].sum()
        table[text_of(graph, at)] = weights
    verdict = noughts.verify(table)
    assert (verdict.unbeatable, verdict.stopped_by, bool(verdict)) == (None, "reading", False)
    assert "--answers values" in verdict.caveats[0]
    assert noughts.verify(table, answers="values").evidence == "data"


def test_rows_from_the_bottom_are_told_by_gravity():
    model = noughts.load("perfect", board="3x4x3+gravity")
    graph, table = model.graph, {}
    for text in texts_of(graph, graph.playable)[:900]:
        table[text[8:] + text[4:8] + text[:4]] = (model.moves(text)[0] - 1) % 4
    agent = noughts.load(table, board="3x4x3+gravity")
    assert "bottom row comes first" in agent.notes[0]
    assert agent.moves("112") == model.moves("112")[:1]


def test_a_table_of_every_arrangement_is_offered_no_blank_for_a_player():
    def value(cells):  # for the player whose mark is -1
        sums = [sum(cells[square] for square in line) for line in referee.LINES]
        return 1.0 if -3 in sums else 0.0 if 3 in sums else 0.5 + sum(cells[::2]) / -100

    table = {cells: value(cells) for cells in product((0, 1, -1), repeat=9)}
    with pytest.raises(InputError, match="`--view absolute --marks=-1,1,0`") as caught:
        noughts.load(table)
    assert all(
        marks.endswith(",0") for marks in re.findall(r"--marks=([-,\d]+)", str(caught.value))
    )
