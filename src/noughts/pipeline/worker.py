"""The process behind every job: call one function, then seal what it wrote."""

import gc
import json
import os
import resource
import signal
import sys
import time
from importlib import import_module
from pathlib import Path
from typing import Any

from pydantic import validate_call

from noughts.pipeline.cache import file_seal, job_seal, stamp
from noughts.support.errors import InputError
from noughts.support.locations import CACHE


def work(call: dict[str, Any]) -> None:
    module, _, name = call["function"].partition(".")
    function = getattr(import_module(f"noughts.pipeline.stages.{module}"), name)
    # The function's annotations turn the JSON back into paths, learners, graphs and tables.
    typed = validate_call(config={"arbitrary_types_allowed": True})(function)
    typed(**call["settings"], **call["inputs"], **call["outputs"])

    outputs = _paths(call["outputs"])
    if all(path.is_relative_to(CACHE) for path in outputs):
        for path in outputs:
            stamp(file_seal(path))
    else:
        stamp(job_seal(call["key"], _paths(call["inputs"]), outputs))
    print("wrote", *outputs, sep="\n  ")


def _paths(named: dict[str, str | list[str]]) -> list[Path]:
    groups = [[files] if isinstance(files, str) else files for files in named.values()]
    return [Path(file) for files in groups for file in files]


def _peak_mb() -> int:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit // 10**6


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # stop at once, even inside compiled code
    # Most jobs work for milliseconds. Looking for garbage among the imports, and taking the
    # interpreter apart at the end, would cost far more than that.
    gc.set_threshold(1_000_000)
    try:
        work(json.loads(sys.argv[1]))
    except InputError as error:
        sys.exit(str(error))
    print(f"used {time.process_time():.2f} s of processor time and {_peak_mb()} MB", flush=True)
    os._exit(0)


if __name__ == "__main__":
    main()
