"""One of OpenSpiel's games as a class with the five methods. A move is an action's number."""

from typing import Any, Self

from noughts.support.errors import InputError

OPENSPIEL = "openspiel:"

# In these a state's picture, player and actions settle all that can follow, which tests confirm.
# Any other may also count moves or repetitions, so there each history is a position of its own.
MERGED = "breakthrough clobber connect_four dots_and_boxes hex mnk nim tic_tac_toe y".split()


class Position(str):
    """Text that two states share only if they are one position, with one of them as `state`."""

    state: Any

    @classmethod
    def of(cls, state: Any, is_merged: bool) -> Self:
        seen = state.current_player(), str(state), state.legal_actions(), state.returns()
        position = cls(seen if is_merged else state.history())
        position.state = state
        return position


class OpenSpielGame:
    def __init__(self, name: str) -> None:
        try:
            import pyspiel
        except ImportError:
            raise InputError(f"{name} needs OpenSpiel. Install noughts[openspiel].") from None
        try:
            self._game = game = pyspiel.load_game(name.removeprefix(OPENSPIEL).replace(" ", ""))
        except (pyspiel.SpielError, ValueError, IndexError) as error:
            problem = str(error).partition(". Available")[0].partition("\n")[0][:200]
            raise InputError(
                f"can't load {name}: {problem}. Check OpenSpiel's list of games."
            ) from None
        kind, kinds = game.get_type(), pyspiel.GameType
        needs = {
            "two players": game.num_players() == 2,
            "turns": kind.dynamics == kinds.Dynamics.SEQUENTIAL,
            "no chance": kind.chance_mode == kinds.ChanceMode.DETERMINISTIC,
            "nothing hidden": kind.information == kinds.Information.PERFECT_INFORMATION,
            "opposed results": kind.utility in (kinds.Utility.ZERO_SUM, kinds.Utility.CONSTANT_SUM),
        }
        for need in (need for need, is_met in needs.items() if not is_met):
            raise InputError(f"a proof needs a game with {need}, unlike {name}. Choose another.")
        inner = game.get_parameters()["game"]["name"] if kind.short_name == "misere" else None
        self._is_merged = (inner or kind.short_name) in MERGED
        self._x = game.new_initial_state().current_player()
        if kind.provides_observation_tensor:
            self.features = self._features

    def start(self) -> Position:
        return Position.of(self._game.new_initial_state(), self._is_merged)

    def turn(self, position: Position) -> str:
        return "X" if position.state.current_player() == self._x else "O"

    def moves(self, position: Position) -> list[int]:
        return list(position.state.legal_actions())

    def play(self, position: Position, move: int) -> Position:
        return Position.of(position.state.child(move), self._is_merged)

    def winner(self, position: Position) -> str | None:
        returns = position.state.returns()
        if not position.state.is_terminal() or returns[0] == returns[1]:
            return None
        return "X" if returns[self._x] == max(returns) else "O"

    def show(self, position: Position) -> str:
        return str(position.state)

    def _features(self, position: Position) -> list[float]:
        player = position.state.current_player()
        return [*position.state.observation_tensor(player), player]
