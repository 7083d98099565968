"""`noughts init`."""

import os

from noughts.cli.app import app
from noughts.support.errors import InputError
from noughts.support.locations import CONFIG


@app.command()
def init() -> None:
    """Write a config.yaml to edit."""
    from noughts.pipeline.settings import Settings
    from noughts.pipeline.template import config_text
    from noughts.support.files import write_text

    if os.path.lexists(CONFIG):
        raise InputError(f"{CONFIG} already exists. Move it away to get a new one.")
    write_text(CONFIG, config_text(Settings()))
    print(f"Wrote {CONFIG}. Edit it if you like, then start `noughts run`.")
