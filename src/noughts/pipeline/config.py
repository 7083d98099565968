"""Settings from config files and the command line, later ones laid over earlier ones."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from pydantic import ValidationError

from noughts.fields import checked, explain
from noughts.game.board import Board
from noughts.pipeline.settings import Settings
from noughts.support.errors import InputError
from noughts.support.locations import CONFIG
from noughts.support.yaml_files import Quoted, parse_yaml, read_config

_IN_QUOTES = "in quotes"
_RESOLVED = "noughts_settings"  # the key under which `noughts run` hands its settings to Snakemake


def load_settings(files: Iterable[Path] = (), overrides: Mapping[str, Any] = {}) -> Settings:
    """The defaults, then config.yaml if there is one, then `files`, then `overrides`."""
    if _RESOLVED in overrides:
        given = json.loads(unquote(overrides[_RESOLVED]), object_hook=_unmarked)
    else:
        given = merge(*map(read_config, [*_own_config(), *files]), overrides)
    try:
        return Settings.model_validate(given)
    except ValidationError as error:
        raise explain(error) from None


def frozen(overrides: Mapping[str, Any], replacing: Iterable[str] = ()) -> dict[str, str]:
    """config.yaml and `overrides` as one override, in letters that no shell or parser changes.

    Jobs on a cluster get it too, so an edit to config.yaml doesn't reach a run under way.
    """
    if _RESOLVED in overrides:
        return dict(overrides)
    given = merge(*map(read_config, _own_config()), dict.fromkeys(replacing), overrides)
    return {_RESOLVED: quote(json.dumps(_marked(given), default=str), safe="")}


def _marked(value: Any) -> Any:
    """JSON has only one kind of text."""
    if isinstance(value, dict):
        return {key: _marked(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_marked, value))
    return {_IN_QUOTES: value} if isinstance(value, Quoted) else value


def _unmarked(value: dict[str, Any]) -> Any:
    return Quoted(value[_IN_QUOTES]) if _IN_QUOTES in value else value


def _own_config() -> list[Path]:
    return [CONFIG] if CONFIG.exists() else []


def merge(*layers: Mapping[str, Any]) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for layer in layers:
        for key, value in layer.items():
            if key == "board" and isinstance(merged.get(key), str) and isinstance(value, dict):
                merged[key] = checked(key, Board, merged[key]).model_dump()  # from `3x4x3`
            below = merged.get(key)
            # A mix is one value: naming two opponents must not keep the others.
            nested = isinstance(below, dict) and isinstance(value, dict) and key != "opponent_mix"
            merged[key] = merge(merged[key], value) if nested else value
    return merged


def parse_override(entry: str) -> dict[str, Any]:
    """`seed=7` or `study.seeds=20`, as the settings that it stands for."""
    keys, equals, text = entry.partition("=")
    if not equals:
        raise InputError(f"--config takes name=value with no spaces around =, not {entry!r}.")
    is_group = text.lstrip().startswith(("[", "{", '"', "'"))
    value: Any = parse_yaml(text, f"--config {keys}") if is_group else text or None
    for key in reversed(keys.strip().split(".")):
        value = {key: value}
    return dict(value)
