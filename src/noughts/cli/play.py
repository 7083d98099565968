"""`noughts play`: a game in the terminal, after Scott Kulm's console game."""

import secrets
import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import TypeVar

from noughts.cli.boards import side_by_side
from noughts.game.agent import Agent
from noughts.game.board import Board
from noughts.judging.matches import draw_move
from noughts.randomness import Rng, below, stream

Answer = TypeVar("Answer")

_MARKS = {"x": "X", "o": "O", "0": "O"}
_CALLS = {call[:length]: call for call in ("heads", "tails") for length in (1, 4, 5)}
_YES_OR_NO = dict.fromkeys(("y", "yes", "yeah", "ok"), True) | dict.fromkeys(("n", "no"), False)
_QUIT = ("q", "quit", "exit")


def play(agent: Agent, seed: int | None) -> None:
    rng = stream(secrets.randbits(64) if seed is None else seed, "play")
    sys.stdin.reconfigure(errors="replace")  # type: ignore[union-attr]
    with suppress(EOFError, KeyboardInterrupt):
        print(f"Welcome to noughts! You are playing {agent.name}, on {agent.graph.board}.")
        print("Type q to leave.")
        name = _read("What is your name? ") or "Player"
        mark = _ask(f"Hello, {name}. Will you be X or O? ", _MARKS, "Type X or O.")
        again = True
        while again:
            _game(agent, name, mark, rng)
            again = _ask("Another game? (y/n) ", _YES_OR_NO, "Type y or n.")
    print("\nThanks for playing.")


def _game(agent: Agent, name: str, mark: str, rng: Rng) -> None:
    graph, other = agent.graph, "O" if mark == "X" else "X"
    # The graph's first player is whoever starts. The marks are only how the two are drawn.
    side = 1 if _wins_toss(agent.name, name, rng) else -1
    position, marks = 0, [" "] * graph.board.squares
    while moves := graph.moves(position):
        if graph.turn[position] == side:
            print(_drawing(marks, graph.board))
            square = _ask_square(name, mark, marks)
            move = next(move for move in moves if graph.square[move] == square)
            marks[square] = mark
        else:
            move = draw_move(graph, agent.policy, position, rng)
            marks[graph.square[move]] = other
            print(f"{agent.name} plays {other} on square {graph.square[move] + 1}.")
        position = int(graph.child[move])

    print(_drawing(marks, graph.board))
    endings = {
        1: f"Congratulations, {name}, you win!",
        0: f"It's a draw, {name}.",
        -1: f"{agent.name} wins. Better luck next time, {name}.",
    }
    print(endings[side * int(graph.result[position])])


def _wins_toss(opponent: str, name: str, rng: Rng) -> bool:
    call = _ask("The winner of a coin flip starts. Heads or tails? ", _CALLS, "Type h or t.")
    coin = ("heads", "tails")[below(rng, 2)]
    print(f"It's {coin}. {name if coin == call else opponent} goes first.")
    return coin == call


def _ask_square(name: str, mark: str, marks: list[str]) -> int:
    squares = {str(square + 1): square for square in range(len(marks))}
    prompt = f"{name}, where will you put your {mark}? "
    while marks[square := _ask(prompt, squares, f"Type a number from 1 to {len(marks)}.")] != " ":
        print(f"Square {square + 1} is taken. Choose a free one.")
    return square


def _ask(prompt: str, answers: Mapping[str, Answer], help_text: str) -> Answer:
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
    """The board, and beside it the key to its squares."""
    key = [str(square + 1) for square in range(board.squares)]
    width = len(key[-1])

    def grid(cells: list[str]) -> list[str]:
        rule = "+".join(["-" * (width + 2)] * board.columns)
        lines = ["|".join(f" {cell:>{width}} " for cell in row) for row in board.in_rows(cells)]
        return [f"  {text}" for line in lines for text in (rule, line)][1:]

    return "\n".join(["", *side_by_side([grid(marks), grid(key)]), ""])
