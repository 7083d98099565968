"""Filling in the templates in reporting/templates/."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import jinja2

from noughts.support import wording


def render(template: str, escape: Callable[[Any], str], **values: Any) -> str:
    """Every value that the template prints goes through `escape`."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        finalize=escape,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"percent": wording.percent, "count": wording.count}
    return environment.get_template(template).render(**values)
