"""Pickles, read as data only. Nothing that a file names is imported or called.

A pickle is a program for a small stack machine. `machine` follows it, but only writes down the
calls that it asks for, and `contents` makes plain data of the result. The standard unpickler won't
do even with `find_class` overridden: a few bytes can make it fill the memory or hash for ever.
"""

import struct
from typing import Any

from noughts.adapters.tables.limits import ITEMS
from noughts.adapters.tables.pickles.contents import Contents
from noughts.adapters.tables.pickles.machine import Machine
from noughts.support.errors import InputError


def unpickle(data: bytes, most_items: int = ITEMS) -> Any:
    """What a pickle holds, with the keys of its maps as text. Several give a list."""
    try:
        found = Machine(data, most_items).run_all()
        return Contents(most_items).of(found if len(found) > 1 else found[0])
    except InputError:
        raise
    except RecursionError:
        raise InputError("is nested too deeply for a table. Save the table alone.") from None
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, struct.error):
        raise InputError(
            "is a truncated or damaged pickle. Save or copy it again, in binary mode."
        ) from None
