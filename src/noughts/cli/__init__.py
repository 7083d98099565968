"""The `noughts` command."""

import os
import sys
import traceback

from noughts.cli.commands import app
from noughts.support.errors import InputError

BAD_INPUT, CRASHED = 2, 3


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
