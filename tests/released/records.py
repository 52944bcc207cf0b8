"""Where the records of each release lie. A file there is written once, and never changed."""

import json
import lzma
from pathlib import Path

ROOT = Path(__file__).parent
RELEASES = sorted(ROOT.glob("[0-9]*"))


def read(path):
    content = lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()
    return json.loads(content) if ".json" in path.suffixes else content


def as_json(document):
    return json.dumps(document, indent=1).encode() + b"\n"


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("xb") as file:
        file.write(lzma.compress(content) if path.suffix == ".xz" else content)
