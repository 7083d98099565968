"""Filling in the templates in reporting/templates/."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import jinja2

from noughts.support import wording

TEMPLATES = Path(__file__).with_name("templates")


def render(
    template: str, escape: Callable[[Any], str], folder: Path = TEMPLATES, **values: Any
) -> str:
    """Every value that the template prints goes through `escape`."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(folder),
        finalize=escape,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"percent": wording.percent, "count": wording.count}
    return environment.get_template(template).render(**values)
