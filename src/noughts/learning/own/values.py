"""The value of a setting of a user's class. It arrives as it was typed, or is refused."""

import re
from numbers import Integral
from typing import Any

from noughts.fields import Real, Whole, checked
from noughts.support.errors import InputError
from noughts.support.yaml_files import Quoted

_WHOLE = re.compile(r"[+-]?(0|[1-9]\d*(_\d+)*)([eE]\+?\d\d?)?")
_FRACTION = re.compile(r"[+-]?((0|[1-9]\d*)\.\d*|\.\d+|(0|[1-9]\d*)(?=[eE]-))([eE][+-]?\d+)?")
_WITH_COMMAS = re.compile(r"[+-]?\d[\d.]*(,\d[\d.]*)+")
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+")


def typed(name: str, value: Any, default: object) -> Any:
    """A config holds text. Read it as the kind of value that the default is, or else by sight."""
    if isinstance(default, str) or value is None is default:
        return value
    if isinstance(default, bool):
        return checked(name, bool, value)
    if isinstance(default, int | float):
        return _number(name, value, type(default))
    if isinstance(default, list | tuple) and isinstance(value, str):
        value = _items(name, value)
    if isinstance(value, list | tuple):
        are_texts = isinstance(default, list | tuple) and set(map(type, default)) == {str}
        items = [typed(name, item, "" if are_texts else None) for item in value]
        return tuple(items) if isinstance(value, tuple) else items
    if isinstance(value, dict):
        known = default if isinstance(default, dict) else {}
        return {key: typed(name, item, known.get(key)) for key, item in value.items()}
    return _by_sight(name, value) if type(value) is str else value


def with_texts_as(kind: type[str], value: Any) -> Any:
    """The same value, with all its text as `Quoted` or as plain `str`."""
    if type(value) in (list, tuple):
        return type(value)(with_texts_as(kind, item) for item in value)
    if type(value) is dict:
        return {with_texts_as(str, key): with_texts_as(kind, value[key]) for key in value}
    return kind(value) if type(value) in (str, Quoted) else value


def _number(name: str, value: Any, kind: type) -> int | float:
    text = str(value).strip()
    is_grouped = bool(_THOUSANDS.fullmatch(text))
    # A comma marks thousands in a whole number, and the decimals of any other.
    if _WITH_COMMAS.fullmatch(text) and is_grouped != (kind is int):
        raise _ambiguous(name, text)
    number: float = checked(name, Real, value)
    is_large = abs(number) >= 2**53 and (isinstance(value, Integral) or text.lstrip("+-").isdigit())
    if number.is_integer() and (kind is int or is_large) and not text.endswith("%"):
        return int(checked(name, Whole, text))  # a float would round it
    return number


def _items(name: str, text: str) -> list[str]:
    if re.search(r"\d,0\d", text):
        raise _ambiguous(name, text)
    inner = text.strip()[1:-1] if re.fullmatch(r"\(.*\)|\[.*\]", text.strip()) else text
    if re.search(r"[][()]", inner):
        raise InputError(f"{name}: write a list of lists as [[1, 2], [3, 4]], with no quotes.")
    items = inner.split(",")
    return [item.strip() for item in items if item.strip()]


def _by_sight(name: str, value: str) -> Any:
    text = value.strip()
    if _WITH_COMMAS.fullmatch(text):
        raise _ambiguous(name, text)
    if _WHOLE.fullmatch(text):
        return checked(name, Whole, text)
    if _FRACTION.fullmatch(text):
        return checked(name, Real, text)
    return None if text == "None" else {"true": True, "false": False}.get(text.lower(), value)


def _ambiguous(name: str, text: str) -> InputError:
    return InputError(
        f"{name}: {text[:60]} could be one number or several. Write a number without commas, "
        f"or a list as [{text[:60].replace(',', ', ')}]."
    )
