"""Adds the records that a release lacks, with its own Python: python -m tests.released.make VERSION

It drives the release through its commands, API and pages, and replaces no file.
"""

import re
import socket
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from tests.live import ARENA
from tests.released import backups, records, stored_sites

# Each takes an empty folder, and returns the contents of files by name. The key is one of those files.
RECORDERS = {
    "backup.zip": backups.record,
    "sqlite/data.tar.xz": partial(stored_sites.record, database="sqlite"),
    "postgres/data.tar.xz": partial(stored_sites.record, database="postgres"),
}


def refuse_traces_of_this_machine(name, content, folder):
    host = re.escape(socket.gethostname())
    paths = map(re.escape, (folder, sys.prefix, sys.base_prefix, str(records.ROOT.parents[1])))
    if found := re.search("|".join([rf"@{host}\b", rf"\b{host}-\d+-", *paths]).encode(), content):
        sys.exit(f"{name} would hold {found[0].decode()}, so it was not written.")


def main(release):
    version = subprocess.check_output([*ARENA, "--version"], cwd=tempfile.gettempdir(), text=True).split()[-1]
    if not f"{version}.".startswith(f"{release}."):
        sys.exit(f"This Python has release {version}. Run it with one that has {release}.")
    for key, record in RECORDERS.items():
        path = records.ROOT / release / key
        if path.exists():
            continue
        with tempfile.TemporaryDirectory() as folder:
            files = record(Path(folder))
        for name, content in files.items():
            refuse_traces_of_this_machine(name, content, folder)
        for name, content in files.items():
            records.write(path.parent / name, content)
            print(f"Wrote {path.parent / name}")


if __name__ == "__main__":
    main(sys.argv[1])
