"""`noughts init`."""

from noughts.cli.app import app
from noughts.support.errors import InputError
from noughts.support.locations import CONFIG


@app.command()
def init() -> None:
    """Write a config.yaml to edit."""
    from noughts.pipeline.settings import Settings
    from noughts.pipeline.template import config_text

    try:
        with CONFIG.open("x", encoding="utf-8") as file:
            file.write(config_text(Settings()))
    except FileExistsError:
        raise InputError(f"{CONFIG} already exists. Move it away to get a new one.") from None
    except OSError as error:
        raise InputError(f"can't write {CONFIG}: {error.strerror}. Try another folder.") from None
    print(f"Wrote {CONFIG}. Edit it if you like, then start `noughts run`.")
