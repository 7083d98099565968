"""`noughts play`: a game in the terminal, after Scott Kulm's console game."""

import re
import secrets
import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import TypeVar

import numpy as np

from noughts.agents.agent import Agent
from noughts.agents.walk import Answer
from noughts.core.game import SEATS, Game
from noughts.games.lines import rules
from noughts.games.lines.board import Board
from noughts.judging.arena import playing_notes
from noughts.judging.drawing import picture, side_by_side
from noughts.judging.matches import draw_actions
from noughts.randomness import Rng, below, stream
from noughts.support.arrays import Boards
from noughts.support.wording import printable

Meaning = TypeVar("Meaning")

_MARKS = {"x": "X", "o": "O", "0": "O"}
_CALLS = {call[:length]: call for call in ("heads", "tails") for length in (1, 4, 5)}
_YES_OR_NO = dict.fromkeys(("y", "yes", "yeah", "ok"), True) | dict.fromkeys(("n", "no"), False)
_QUIT = ("q", "quit", "exit")


def play(agent: Agent, seed: int | None) -> None:
    rng = stream(secrets.randbits(64) if seed is None else seed, "play")
    sys.stdin.reconfigure(errors="replace")  # type: ignore[union-attr]
    with suppress(EOFError, KeyboardInterrupt):
        game = agent.game
        for note in playing_notes(agent):
            print(note)
        print(f"Welcome to noughts! You are playing {agent.name}, on {game}.")
        if isinstance(game, Board) and game.misere:
            print("Whoever completes a line loses.")
        print("Type q to leave.")
        name = _read("What is your name? ") or "Player"
        order = "" if isinstance(game, Board) else ", who starts,"
        mark = _ask(f"Hello, {name}. Will you be X{order} or O? ", _MARKS, "Type X or O.")
        again = True
        while again:
            with agent.new_game() as answer:
                _game(agent, answer, name, mark, rng)
            again = _ask("Another game? (y/n) ", _YES_OR_NO, "Type y or n.")
    print("\nThanks for playing.")


def _game(agent: Agent, answer: Answer, name: str, mark: str, rng: Rng) -> None:
    game, position, side = agent.game, agent.game.start(), SEATS[mark]
    if isinstance(game, Board):  # there the marks are only how the two are drawn
        side = 1 if _wins_toss(agent.name, name, rng) else -1
    flip, other = side * SEATS[mark], "O" if mark == "X" else "X"
    while game.legal(position).any():
        if game.turns(position)[0] == side:
            print(_drawing(game, flip * position[0]))
            action = _ask_move(game, position, name, mark)
        else:
            (action,) = draw_actions(game, answer, position, rng)
            if action < 0:
                print(f"{agent.name} makes no legal move, and forfeits. You win, {name}!")
                return
            print(f"{agent.name} plays {_move(game, position[0], action, other)}.")
        position = game.after(position, np.array([action]))
    print(_drawing(game, flip * position[0]))
    endings = {
        1: f"Congratulations, {name}, you win!",
        0: f"It's a draw, {name}.",
        -1: f"{agent.name} wins. Better luck next time, {name}.",
    }
    print(endings[side * int(game.results(position)[0])])


def _wins_toss(opponent: str, name: str, rng: Rng) -> bool:
    call = _ask("The winner of a coin flip starts. Heads or tails? ", _CALLS, "Type h or t.")
    coin = ("heads", "tails")[below(rng, 2)]
    print(f"It's {coin}. {name if coin == call else opponent} goes first.")
    return coin == call


def _move(game: Game, board: Boards, action: int, mark: str) -> str:
    (move,) = game.moves(board, [action + 1])
    if not isinstance(game, Board):
        return printable(move)
    where = f"in column {game.column_of(move)}" if game.gravity else f"on square {move}"
    return f"{mark} {where}"


def _ask_move(game: Game, position: Boards, name: str, mark: str) -> int:
    """Return the action of a move that is typed as its name, as a square, or as a column."""
    (legal,) = game.legal(position)
    if not isinstance(game, Board):
        names = game.moves(position[0], (np.flatnonzero(legal) + 1).tolist())
        choices = printable(f"Your moves: {game.written(names)[1:-1]}")
        print(choices)
        actions = {one: action for action, one in enumerate(names)}
        return _ask(f"{name}, what is your move? ", actions, choices)
    if game.gravity:
        (squares,) = rules.landing_squares(game, position)
        refusal = "Column {} is full. Choose another."
    else:
        squares = np.where(legal, range(game.squares), -1)
        refusal = "Square {} is taken. Choose a free one."
    prompt = f"{name}, where will you put your {mark}? "
    numbers = {str(n + 1): n for n in range(len(squares))}
    while squares[index := _ask(prompt, numbers, f"Type a number from 1 to {len(squares)}.")] < 0:
        print(refusal.format(index + 1))
    return int(squares[index])


def _ask(prompt: str, answers: Mapping[str, Meaning], help_text: str) -> Meaning:
    """An answer may be typed loosely, unless it could then be taken for another."""
    while (typed := _read(prompt)) not in answers:
        fitting = [answer for answer in answers if _loosely(answer) == _loosely(typed)]
        if len(fitting) == 1:
            return answers[fitting[0]]
        if _loosely(typed) in _QUIT:
            raise EOFError
        print(help_text)
    return answers[typed]


def _loosely(text: str) -> str:
    return " ".join(re.split(r"[\s,()'\"]+", text.lower().strip(".!'\"() ")))


def _read(prompt: str) -> str:
    typed = input(prompt).strip().removeprefix("\ufeff")
    if not sys.stdin.isatty():
        print(typed)  # no terminal has echoed it
    return typed


def _drawing(game: Game, position: Boards) -> str:
    """A board has the key to its squares beside each layer, or to its columns below."""
    if not isinstance(game, Board):
        return "\n".join(["", *(f"  {line}" for line in picture(game, position)), ""])
    marks = game.in_layers(list(game.text(position).replace(".", " ")))
    key = game.in_layers([str(n + 1) for n in range(game.squares)])
    width = len(str(game.columns if game.gravity else game.squares))

    def grid(rows: list[list[str]]) -> list[str]:
        rule = "+".join(["-" * (width + 2)] * game.columns)
        lines = ["|".join(f" {cell:>{width}} " for cell in row) for row in rows]
        return [f"  {text}" for line in lines for text in (rule, line)][1:]

    if game.gravity:
        numbers = " ".join(f" {number:>{width}} " for number in key[0][0])
        return "\n".join(["", *grid(marks[0]), f"  {numbers}", ""])
    layers = (
        side_by_side([grid(own), grid(numbers)]) for own, numbers in zip(marks, key, strict=True)
    )
    return "\n".join(["", *(line for layer in layers for line in [*layer, ""])])
