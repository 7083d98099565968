"""The `noughts` command."""

import os
import sys
import traceback
from importlib import import_module
from pkgutil import iter_modules

from noughts.cli import commands
from noughts.cli.app import app
from noughts.support.errors import InputError

BAD_INPUT, CRASHED = 2, 3

for _module in iter_modules(commands.__path__):
    import_module(f"{commands.__name__}.{_module.name}")


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        app(prog_name="noughts")
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(BAD_INPUT)
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception:  # Python would exit with 1, which a script takes to mean "beatable"
        traceback.print_exc()
        sys.exit(CRASHED)
