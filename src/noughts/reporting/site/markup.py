"""Filling in templates/site/. Every value is escaped, so users' names and messages stay text."""

from typing import Any

import jinja2

from noughts.support import wording

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("noughts.reporting"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {"percent": wording.percent, "count": wording.count}


def fill(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(f"site/{template}.html.j2").render(**values)
