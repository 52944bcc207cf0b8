"""The running code as a wheel, so that authors can install the very engine that the site uses."""

import base64
import hashlib
import io
import zipfile
from functools import cache
from importlib.metadata import distribution

from engines.parts import part_path
from engines.registry import GROUP

_PACKAGES = ("arena", "tournaments", "bots", "engines")
_KINDS = {".py", ".html", ".css", ".js", ".json", ".svg", ".md", ".typed"}
_WHEEL = b"Wheel-Version: 1.0\nGenerator: bot-arena\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def wheel_name() -> str:
    return f"bot_arena-{distribution('bot-arena').version}-py3-none-any.whl"


def holds(game: str) -> bool:
    return game in distribution("bot-arena").entry_points.select(group=GROUP).names


@cache
def wheel() -> bytes:
    """Builds the wheel from the installed files, since an installed site has no source tree."""
    installed = distribution("bot-arena")
    info = f"bot_arena-{installed.version}.dist-info"
    files = {
        path.relative_to(folder.parent).as_posix(): path.read_bytes()
        for folder in map(part_path, _PACKAGES)
        for path in sorted(folder.rglob("*"))
        if path.suffix in _KINDS and path.is_file()
    }
    for name in ("METADATA", "entry_points.txt"):
        files[f"{info}/{name}"] = (installed.read_text(name) or "").encode()
    files[f"{info}/WHEEL"] = _WHEEL
    record = [f"{path},sha256={_hash(content)},{len(content)}" for path, content in files.items()]
    files[f"{info}/RECORD"] = "\n".join([*record, f"{info}/RECORD,,\n"]).encode()
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in files.items():
            archive.writestr(path, content)
    return buffer.getvalue()


def _hash(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
