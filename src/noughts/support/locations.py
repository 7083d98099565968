"""Where things are kept, relative to the folder that the pipeline runs in."""

from pathlib import Path

CONFIG = Path("config.yaml")
RESULTS = Path("results")
CACHE = RESULTS / "cache"
RECIPE = "settings.json"  # in each folder of the cache: what its key is made of
LATEST_RUN = CACHE / "latest-run"  # holds the name of the folder that `checkpoint:N` reads
