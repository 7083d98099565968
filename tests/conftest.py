import pytest
from hypothesis import settings

from noughts.core.graph import graph_of
from noughts.games.lines.board import STANDARD

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")
pytest.register_assert_rewrite("helpers")


@pytest.fixture(scope="session")
def graph():
    return graph_of(STANDARD)
