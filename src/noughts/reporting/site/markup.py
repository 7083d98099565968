"""Filling in templates/site/. Every value is escaped, so users' names and messages stay text."""

import base64
import re
import zlib
from typing import Any

import jinja2
from markupsafe import Markup, escape

from noughts.support import wording

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("noughts.reporting"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
# Words in a run's story, and their entries in the glossary.
_TERMS = {
    "proved": "proof",
    "unbeatable": "unbeatable",
    "undecided": "undecided",
    "perfect": "perfect",
    "slipped": "relapse",
    "sub-optimal position": "suboptimal",
    "mistake rate": "mistake-rate",
    "correction": "correction",
}
_TERM = re.compile(rf"\b({'|'.join(_TERMS)})s?\b(?! learner)")


def _with_terms(text: str) -> Markup:
    """Plain text, with a link on each word that the glossary explains."""
    link = '<a class="term" href="#{}">{}</a>'
    return Markup(_TERM.sub(lambda word: link.format(_TERMS[word[1]], word[0]), str(escape(text))))


_TEMPLATES.filters |= {"percent": wording.percent, "count": wording.count, "terms": _with_terms}


def deflated(content: bytes) -> str:
    """In base 64. data.js reads it back."""
    return base64.b64encode(zlib.compress(content)).decode()


def fill(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(f"site/{template}.html.j2").render(**values)
