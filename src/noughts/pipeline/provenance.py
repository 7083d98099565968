"""What made an output folder, for its provenance.json."""

import json
import platform
import shutil
import subprocess
from importlib.metadata import distribution
from typing import Any

from noughts.pipeline.keyed import Keyed
from noughts.pipeline.keys import LIBRARIES, library_version
from noughts.support.files import short_name
from noughts.support.sources import PACKAGE


def provenance(settings: dict[str, Any], made: list[Keyed]) -> dict[str, Any]:
    read = {path: found for keyed in made for path, found in keyed.files.items()}
    users = {path: found for path, found in read.items() if not path.is_relative_to(PACKAGE)}
    ours = {name: library_version(name) for name in (*LIBRARIES, "snakemake")}
    return {
        "noughts": {"version": library_version("noughts"), **commit()},
        "python": platform.python_version(),
        "machine": f"{platform.system()} {platform.machine()}",
        "libraries": ours,
        "sha256_of_files": {short_name(path): found for path, found in users.items()},
        "settings": settings,
    }


def commit() -> dict[str, Any]:
    """Return the commit of the checkout or git URL that we came from. A wheel has none."""
    checkout = PACKAGE.parent.parent
    if not (checkout / ".git").exists() or not shutil.which("git"):
        source = json.loads(distribution("noughts").read_text("direct_url.json") or "{}")
        return {"commit": source.get("vcs_info", {}).get("commit_id")}

    def git(*words: str) -> str:
        command = ["git", "--no-optional-locks", "-C", str(checkout), *words]
        return subprocess.run(command, capture_output=True, text=True).stdout.strip()

    edits = git("status", "--porcelain", "src", "workflow", "Snakefile")
    return {"commit": git("rev-parse", "--verify", "-q", "HEAD") or None, "edited": bool(edits)}
