"""Annotations that tell the worker how to turn a job's JSON into its arguments."""

import json
from pathlib import Path
from typing import Annotated, Any

from pydantic import PlainValidator

from noughts.game.graph import Graph
from noughts.game.storage import map_graph
from noughts.learning.catalog import make_learner
from noughts.learning.learner import Learner
from noughts.support.files import write_text

MappedGraph = Annotated[Graph, PlainValidator(map_graph)]
AnyLearner = Annotated[Learner, PlainValidator(make_learner)]
Json = Annotated[Any, PlainValidator(lambda path: json.loads(Path(path).read_text("utf-8")))]


def write_json(path: Path, value: object) -> None:
    write_text(path, json.dumps(value, indent=1) + "\n")
