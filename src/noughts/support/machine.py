"""How much memory there is for us."""

import os
from pathlib import Path


def memory_limit_mb(root: Path = Path("/")) -> int:
    """The machine's memory, or less where a container or a scheduler has set a limit (cgroups)."""
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    memberships = root / "proc/self/cgroup"
    for line in memberships.read_text().splitlines() if memberships.is_file() else []:
        group = Path(line.split(":", 2)[2].lstrip("/"))
        for level in (group, *group.parents):
            for name in (f"{level}/memory.max", f"memory/{level}/memory.limit_in_bytes"):
                file = root / "sys/fs/cgroup" / name
                if os.access(file, os.R_OK) and (limit := file.read_text().strip()).isdigit():
                    limits.append(int(limit))
    return min(limits) >> 20
