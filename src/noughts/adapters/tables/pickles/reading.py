"""The standard unpickler, with inert classes, in a worker.

A few bytes can make any unpickler fill the memory, hash for ever or overflow the stack. The
worker's limits turn each of those into a message.
"""

import gc
import io
import math
import pickle
import resource
import signal
from typing import IO, Any, NoReturn

from noughts.adapters.tables.pickles import arrays
from noughts.adapters.tables.pickles.contents import Contents
from noughts.adapters.tables.pickles.inert import Inert, inert_class, needs_its_library
from noughts.adapters.tables.refusals import ITEMS
from noughts.support.errors import InputError
from noughts.support.machine import memory_limit_mb
from noughts.worker.process import Limits, StoppedError, Worker

# What an honest file may take, with a wide margin: a start, and so much for each megabyte.
_SECONDS, _SECONDS_PER_MB, _MEGABYTES, _MEGABYTES_PER_MB = 2, 2, 300, 100
_DEEP = "is nested too deeply for a table. Save the table alone."
_VAST = "takes more than the limit on time or memory to unpack. Save the table alone."


def unpickle(data: bytes, most_items: int = ITEMS) -> Any:
    """Return what a pickle holds, with the keys of its maps as text. Several give a list."""
    size = len(data) / 2**20
    limits = Limits(megabytes=min(_MEGABYTES + _MEGABYTES_PER_MB * size, memory_limit_mb() / 2))
    with Worker.forked(limits, lambda: data, is_guarded=False) as worker:
        try:
            return worker.ask(_read_within, most_items, int(_SECONDS + _SECONDS_PER_MB * size))
        except StoppedError as stop:
            raise InputError(_DEEP if stop.code == -signal.SIGSEGV else _VAST) from None


def _read_within(data: bytes, most_items: int, seconds: int) -> Any:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))  # a busy machine doesn't count
    gc.disable()
    return read_pickle(data, most_items)


def read_pickle(data: bytes, most_items: int = ITEMS) -> Any:
    """Read a pickle with no limit on time or memory, which is safe only in a worker."""
    if not data.startswith(pickle.PROTO) and data.partition(b"\n")[0].endswith(b"\r"):
        data = data.replace(b"\r\n", b"\n")  # as Windows and git change a text pickle
    file: IO[bytes] = io.BytesIO(data)
    if b"NumpyArrayWrapper" not in data:  # reading ahead is quicker, but skips joblib's raw arrays
        file = io.BufferedReader(file)  # type: ignore[type-var]
    try:
        found, end = [_Unpickler(file).load()], len(data.rstrip())
        while file.tell() < end:
            found.append(_Unpickler(file).load())
        return Contents(most_items).of(found if len(found) > 1 else found[0])
    except InputError:
        raise
    except RecursionError:
        raise InputError(_DEEP) from None
    except Exception:  # MemoryError too, for a length that no file has
        raise InputError(
            "is a truncated or damaged pickle. Save or copy it again, in binary mode."
        ) from None


class _Unpickler(pickle.Unpickler):
    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file, encoding="latin-1", fix_imports=False)  # for Python 2's strings
        self._file = file

    def find_class(self, module: str, name: str) -> Any:
        kind = inert_class(module[:200], name[:200])
        if name == "NumpyArrayWrapper":
            return type(name, (kind,), {"__setstate__": lambda *given: self._joblib_array(*given)})
        return _AT_ONCE.get((kind.library, name), kind)

    def persistent_load(self, key: Any) -> NoReturn:
        raise needs_its_library("PyTorch's tensors")

    def _joblib_array(self, wrapper: Inert, about: dict[str, Any]) -> None:
        """joblib describes an array in the pickle, and writes its bytes straight after that."""
        shape, dtype, file = about["shape"], arrays.dtype_of(about["dtype"]), self._file
        if dtype.hasobject:
            wrapper.state = (_Unpickler(file).load(),)
            return
        if about.get("numpy_array_alignment_bytes"):
            file.read(file.read(1)[0])
        data = file.read(math.prod(shape) * dtype.itemsize if arrays.size_of(shape) else 0)
        wrapper.state = (shape, about["dtype"], about["order"] == "F", data)


def _class_made_by_dill(*arguments: Any) -> type:
    return inert_class("__main__", "a class")


# These are needed before the whole file has been read: as keys, or as classes. Each is wrapped, so
# that a file can't set its attributes.
_AT_ONCE: dict[tuple[str, str], Any] = {
    key: getattr(function, "__call__")  # noqa: B004, B009
    for key, function in {
        ("numpy", "scalar"): arrays.scalar,
        ("_codecs", "encode"): lambda text, _: str.encode(text, "latin-1"),  # bytes, to protocol 2
        ("dill", "_create_type"): _class_made_by_dill,
        ("dill", "_create_namedtuple"): _class_made_by_dill,
        ("cloudpickle", "_make_skeleton_class"): _class_made_by_dill,
    }.items()
}
