"""A model as an agent that is asked as it goes, and so plays on any board."""

from functools import partial

from noughts.agents.rated import RatedAgent
from noughts.agents.tree_search import with_minimax
from noughts.learning.method import Model


def agent_of(model: Model, name: str = "") -> RatedAgent:
    return RatedAgent(
        name,
        model.game.board,
        model.rate_for_proof,
        model.notes,
        model.is_symmetric,
        model.compiled_walk,
        basis_so_far=model.basis,
        values_of=model.values,
    )


def searching_agent(model: Model, name: str, plies: int) -> RatedAgent:
    if model.search is None:
        return with_minimax(agent_of(model, name), name, plies)
    note = f"It searches {plies} plies, not counting forced moves, over its learned values."
    rate = partial(model.search, depth=plies)
    return RatedAgent(name, model.game.board, rate, (note,), model.is_symmetric)
