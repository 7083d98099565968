"""`noughts play`: a game in the terminal, after Scott Kulm's console game."""

import secrets
import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import TypeVar

import numpy as np

from noughts.agents.agent import Agent
from noughts.agents.walk import Answer
from noughts.games.lines import rules
from noughts.games.lines.board import Board
from noughts.judging.drawing import side_by_side
from noughts.judging.matches import draw_squares
from noughts.randomness import Rng, below, stream
from noughts.support.arrays import Boards

Meaning = TypeVar("Meaning")

_MARKS = {"x": "X", "o": "O", "0": "O"}
_CALLS = {call[:length]: call for call in ("heads", "tails") for length in (1, 4, 5)}
_YES_OR_NO = dict.fromkeys(("y", "yes", "yeah", "ok"), True) | dict.fromkeys(("n", "no"), False)
_QUIT = ("q", "quit", "exit")


def play(agent: Agent, seed: int | None) -> None:
    rng = stream(secrets.randbits(64) if seed is None else seed, "play")
    sys.stdin.reconfigure(errors="replace")  # type: ignore[union-attr]
    with suppress(EOFError, KeyboardInterrupt):
        print(f"Welcome to noughts! You are playing {agent.name}, on {agent.board}.")
        if agent.board.misere:
            print("Whoever completes a line loses.")
        print("Type q to leave.")
        name = _read("What is your name? ") or "Player"
        mark = _ask(f"Hello, {name}. Will you be X or O? ", _MARKS, "Type X or O.")
        again = True
        while again:
            with agent.new_game() as answer:
                _game(agent, answer, name, mark, rng)
            again = _ask("Another game? (y/n) ", _YES_OR_NO, "Type y or n.")
    print("\nThanks for playing.")


def _game(agent: Agent, answer: Answer, name: str, mark: str, rng: Rng) -> None:
    board, other = agent.board, "O" if mark == "X" else "X"
    # The game's first player is whoever starts. The marks are only how the two are drawn.
    side = 1 if _wins_toss(agent.name, name, rng) else -1
    position, marks = np.zeros((1, board.squares), dtype=np.int8), [" "] * board.squares
    while rules.legal_squares(board, position).any():
        if rules.turns(position)[0] == side:
            print(_drawing(marks, board))
            square = _ask_move(f"{name}, where will you put your {mark}? ", board, position)
            marks[square] = mark
        else:
            (square,) = draw_squares(board, answer, position, rng)
            if square < 0:
                print(f"{agent.name} makes no legal move, and forfeits. You win, {name}!")
                return
            marks[square] = other
            print(f"{agent.name} plays {other} {_place(square + 1, board)}.")
        position = rules.after(position, np.array([square]))

    print(_drawing(marks, board))
    endings = {
        1: f"Congratulations, {name}, you win!",
        0: f"It's a draw, {name}.",
        -1: f"{agent.name} wins. Better luck next time, {name}.",
    }
    print(endings[side * int(rules.results(board, position)[0])])


def _wins_toss(opponent: str, name: str, rng: Rng) -> bool:
    call = _ask("The winner of a coin flip starts. Heads or tails? ", _CALLS, "Type h or t.")
    coin = ("heads", "tails")[below(rng, 2)]
    print(f"It's {coin}. {name if coin == call else opponent} goes first.")
    return coin == call


def _place(square: int, board: Board) -> str:
    return f"in column {board.column_of(square)}" if board.gravity else f"on square {square}"


def _ask_move(prompt: str, board: Board, position: Boards) -> int:
    """The square of a move that is typed as a square or, with gravity, as a column."""
    if board.gravity:
        (squares,) = rules.landing_squares(board, position)
        refusal = "Column {} is full. Choose another."
    else:
        squares = np.where(rules.legal_squares(board, position)[0], range(board.squares), -1)
        refusal = "Square {} is taken. Choose a free one."
    numbers = {str(index + 1): index for index in range(len(squares))}
    while squares[index := _ask(prompt, numbers, f"Type a number from 1 to {len(squares)}.")] < 0:
        print(refusal.format(index + 1))
    return int(squares[index])


def _ask(prompt: str, answers: Mapping[str, Meaning], help_text: str) -> Meaning:
    while (typed := _read(prompt).lower().strip(".!'\"")) not in answers:
        if typed in _QUIT:
            raise EOFError
        print(help_text)
    return answers[typed]


def _read(prompt: str) -> str:
    typed = input(prompt).strip().removeprefix("\ufeff")
    if not sys.stdin.isatty():
        print(typed)  # no terminal has echoed it
    return typed


def _drawing(marks: list[str], board: Board) -> str:
    """The board, with the key to its squares beside it, or to its columns below."""
    key = [str(n + 1) for n in range(board.columns if board.gravity else board.squares)]
    width = len(key[-1])

    def grid(cells: list[str]) -> list[str]:
        rule = "+".join(["-" * (width + 2)] * board.columns)
        lines = ["|".join(f" {cell:>{width}} " for cell in row) for row in board.in_rows(cells)]
        return [f"  {text}" for line in lines for text in (rule, line)][1:]

    if board.gravity:
        numbers = " ".join(f" {number:>{width}} " for number in key)
        return "\n".join(["", *grid(marks), f"  {numbers}", ""])
    return "\n".join(["", *side_by_side([grid(marks), grid(key)]), ""])
