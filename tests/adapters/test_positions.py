from itertools import product

import pytest

from noughts.core.graph import graph_of
from noughts.games.lines.board import Board
from noughts.games.positions import parse_positions, read_positions
from noughts.support.errors import InputError


def as_text(boards):
    return ["".join(".XO"[cell] for cell in cells) for cells in boards]


def parsed(text, board):
    return as_text(parse_positions([text], Board.model_validate(board)).boards)[0]


def read(tmp_path, content, board="connect4", encoding="utf-8"):
    path = tmp_path / "positions.txt"
    path.write_bytes(content.encode(encoding))
    return read_positions(path, Board.model_validate(board)).written


@pytest.mark.parametrize(
    ("board", "texts", "expected"),
    [
        ("3x3", ["125", "1,2,5", "1 2 5", "1-2-5", "xo-/-x-/---", "XO. .X. …"], "XO..X...."),
        ("3x3", ["", "........."], "........."),
        ("3x4x3+gravity", ["2234", "2, 2, 3, 4"], ".....O...XXO"),
        ("3x4x3", ["12"], "...........X"),
        ("3x4x3", ["1,2"], "XO.........."),
        ("1x12x3+gravity", ["11,1"], "O.........X."),
    ],
)
def test_ways_to_write_a_position(board, texts, expected):
    assert {parsed(text, board) for text in texts} == {expected}


@pytest.mark.parametrize(
    "text", ["2x3x3", "3x2x3+gravity", "2x3x2+gravity+misere", "2x3x3+gravity"]
)
def test_just_the_unfinished_positions_of_the_game_are_accepted(text):
    board = Board.model_validate(text)
    graph, accepted = graph_of(board), set()
    for cells in product("XO.", repeat=board.squares):
        try:
            accepted.update(parse_positions(["".join(cells)], board).written)
        except InputError:
            continue
    assert accepted == set(as_text(graph.boards(graph.playable.nonzero()[0])))


@pytest.mark.parametrize(
    ("board", "line", "words"),
    [
        ("connect4", "4444444", "column 4 is full at move 7"),
        ("connect4", "448 3", "column 8 at move 3"),
        ("connect4", "1212121", "finished game: move 7"),
        ("connect4", "12121213", "finished game: move 7"),
        ("connect4", "4 4 5 3", "Put commas between moves"),
        ("connect4", ",1", "position is missing"),
        ("connect4", "44x3", "not a position"),
        ("connect4", "XO..X....", "has 9 squares"),
        ("3x3", "55", "square 5 is taken"),
        ("3x3", "XOXXOOOXX", "the board is full"),
        ("3x3", "XXXOO....", "X has a line"),
        ("3x3", "XX.......", "2 X and 0 O"),
        ("3x3+gravity", "X........", "floats in column 1"),
        ("3x3+gravity", "...X..O..", "taking turns"),
        ("5x5x4", "137", "Put commas between moves"),
        ("5x5x4", "1" * 5000, "Put commas between moves"),
    ],
)
def test_a_bad_position_is_refused_by_its_line(tmp_path, board, line, words):
    with pytest.raises(InputError, match=f"positions.txt, line 4: .*{words}"):
        read(tmp_path, f"1\n\n# a remark\n{line}\n", board)


@pytest.mark.parametrize(
    "content",
    [
        "4453 -2\n4 1\n",
        "\ufeff4453\t-2\r\n\r\n  4  # the centre\r\n",
        "4453,-2\n4,-1\n,\n",
        "position,value,best\n4453,-1,25 31\n4,1,2\n",
        "seat\tboard\nX\t4453\n\t4\n",
        "moves score\n4453 -2\n4 1\n",
        '"Moves";"score"\n"4453";"2"\n"4";"1"\n',
    ],
)
def test_what_follows_a_position_is_ignored(tmp_path, content):
    assert read(tmp_path, content) == ["4453", "4"]
    assert read(tmp_path, content.lstrip("\ufeff"), encoding="utf-16") == ["4453", "4"]


def test_commas_join_the_moves_on_a_large_board(tmp_path):
    assert read(tmp_path, "13,7,12 1\n13, 7\n13,-1\n", "5x5x4") == ["13,7,12", "13, 7", "13"]


def test_a_file_without_positions_is_refused(tmp_path):
    with pytest.raises(InputError, match="holds no positions"):
        read(tmp_path, "# nothing\n")


KAGGLE = [0] * 31 + [2] + [0] * 6 + [1, 0, 0, 0]


@pytest.mark.parametrize(
    "content",
    [
        f'{{"board": {KAGGLE}, "score": 1}}\n{{"board": {KAGGLE}, "mark": 1}}\n',
        f'[\n{{"board": {KAGGLE}}},\n{KAGGLE}\n]',
        f"{KAGGLE}\n{KAGGLE}",
        "sep=;\nscore;position\n1;44\n0;44",
        "Endgames from class,,\nscore,position\n1,44\n0,44",
        "Positions to try\n44\n44",
    ],
)
def test_kaggles_json_a_title_and_a_declared_separator(tmp_path, content):
    (tmp_path / "p").write_text(content)
    boards = read_positions(tmp_path / "p", Board.model_validate("connect4")).boards
    assert boards.tolist() == [[-1 if cell == 2 else cell for cell in KAGGLE]] * 2


@pytest.mark.parametrize("first", ["XO.Q.....", '{"board": [3]}', "[1, 2", '{"moves": "44"}'])
def test_a_first_line_with_a_slip_in_it_is_no_title(tmp_path, first):
    (tmp_path / "p").write_text(f"{first}\nX........")
    with pytest.raises(InputError, match="line 1"):
        read_positions(tmp_path / "p", Board())
