"""Settings written out as a commented config.yaml, so that each default lives in one place."""

from collections.abc import Iterator
from typing import Any

import yaml
from pydantic import BaseModel
from yaml.representer import SafeRepresenter

from noughts.learning.catalog import presets
from noughts.learning.method import Method
from noughts.pipeline.settings import Settings

_HEADER = """\
# Settings for noughts. Change one and run again: only what depends on it is recomputed.
# A setting that is left out has its default. 4e5, 400_000 and 400,000 are the same number.
"""
_INDENT = "  "


def config_text(settings: Settings) -> str:
    blocks = [_HEADER]
    plain = settings.model_dump(mode="json", exclude={"agents"}) | {"agents": _agents(settings)}
    for key, field in Settings.model_fields.items():
        value = getattr(settings, key)
        if key == "learners":
            body = [f"{key}:", *_indented(_learners(value))]
        elif isinstance(value, BaseModel):
            body = [f"{key}:", *_indented(_commented(value))]
        else:
            body = _wrapped(key, plain[key])
        blocks.append("\n".join([f"# {field.description}", *body, ""]))
    return "\n".join(blocks)


def _agents(settings: Settings) -> dict[str, Any]:
    agents = settings.agents.items()
    return {name: agent.model_dump(mode="json", exclude_defaults=True) for name, agent in agents}


def _learners(learners: dict[str, Method]) -> Iterator[str]:
    """The first learner of each method in full, and the others by what they change."""
    explained, built_in = set(), presets()
    for name, learner in learners.items():
        if learner.method in explained or learner.source:
            # Left out, a setting would go back to a built-in learner's value, not to the default.
            shown = {*learner.model_dump(exclude_defaults=True), *built_in.get(name, ())}
            plain = learner.model_dump(mode="json")
            yield from _wrapped(name, {key: plain[key] for key in plain if key in shown})
        else:
            yield from [
                _wrapped(name, None)[0].removesuffix(" null"),
                *_indented(_commented(learner)),
            ]
            explained.add(learner.method)


def _commented(section: BaseModel) -> Iterator[str]:
    for key, value in section.model_dump(mode="json").items():
        note, lines = type(section).model_fields[key].description, _wrapped(key, value)
        if note and len(lines[0]) > 28:
            yield from [f"# {note}", *lines]
        else:
            yield from [f"{lines[0]:28}  # {note}"] if note else lines


def _wrapped(key: str, value: Any) -> list[str]:
    """One setting, on as few lines as it fits."""
    node = SafeRepresenter(default_flow_style=True, sort_keys=False).represent_data({key: value})
    assert isinstance(node, yaml.MappingNode)
    node.flow_style = False
    text: str = yaml.serialize(node, width=90, allow_unicode=True)
    return text.split("\n")[:-1]


def _indented(lines: Iterator[str]) -> list[str]:
    return [_INDENT + line for line in lines]
