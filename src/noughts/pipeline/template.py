"""Settings written out as a commented config.yaml, so that each default lives in one place."""

import json
import re
import textwrap
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from noughts.learning.learner import Learner
from noughts.pipeline.settings import Settings

_HEADER = """\
# Settings for noughts. Change one and run again: only what depends on it is recomputed.
# A setting that is left out has its default. 4e5, 400_000 and 400,000 are the same number.
"""
_INDENT = "  "


def config_text(settings: Settings) -> str:
    blocks = [_HEADER]
    for key, field in Settings.model_fields.items():
        value = getattr(settings, key)
        if key == "learners":
            body = [f"{key}:", *_indented(_learners(value))]
        elif isinstance(value, BaseModel):
            body = [f"{key}:", *_indented(_commented(value))]
        else:
            body = _wrapped(key, settings.model_dump(mode="json", exclude_none=True)[key])
        blocks.append("\n".join([f"# {field.description}", *body, ""]))
    return "\n".join(blocks)


def _learners(learners: dict[str, Learner]) -> Iterator[str]:
    """The first learner of each method in full, and the others by what they change."""
    explained = set()
    for name, learner in learners.items():
        if learner.method in explained:
            yield from _wrapped(name, learner.model_dump(exclude_defaults=True))
        else:
            yield from [f"{_flow(name)}:", *_indented(_commented(learner))]
            explained.add(learner.method)


def _commented(section: BaseModel) -> Iterator[str]:
    for key, value in section.model_dump(mode="json").items():
        note, lines = type(section).model_fields[key].description, _wrapped(key, value)
        if note and len(lines[0]) > 28:
            yield from [f"# {note}", *lines]
        else:
            yield from [f"{lines[0]:28}  # {note}"] if note else lines


def _wrapped(key: str, value: Any) -> list[str]:
    # Lines break only after the comma between two items, never inside a name.
    line = f"{_flow(key)}: {_flow(value)}".replace(" ", "\0").replace("\n", " ")
    lines = textwrap.wrap(
        line, 94, subsequent_indent=_INDENT, break_long_words=False, break_on_hyphens=False
    )
    return [line.replace("\0", " ") for line in lines]


def _flow(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ",\n".join(f"{_flow(k)}: {_flow(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",\n".join(map(_flow, value)) + "]"
    if isinstance(value, str) and value.lower() != "null":
        return value if re.fullmatch(r"[a-z][\w./:-]*\w", value) else json.dumps(value)
    return json.dumps(value)


def _indented(lines: Iterator[str]) -> list[str]:
    return [_INDENT + line for line in lines]
