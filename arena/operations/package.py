"""The running code as a wheel, so that authors can install the very games that the site offers."""

import base64
import hashlib
import io
import zipfile
from functools import cache
from importlib.metadata import distribution, packages_distributions

from arena.operations.manual import PACKAGED_AS, manual_files
from engines.parts import part_path
from engines.protocol import Game, State
from engines.registry import GROUP, all_games, engine_module, is_ours, plugins

_PACKAGES = ("arena", "tournaments", "bots", "engines")
_KINDS = {".py", ".pyi", ".html", ".css", ".js", ".json", ".svg", ".md", ".txt", ".tmpl", ".typed"}
_COMPILED = {".pyc", ".so", ".pyd"}
_SCRIPTS = "console_scripts"
_WHEEL = b"Wheel-Version: 1.0\nGenerator: bot-arena\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def wheel_name() -> str:
    return f"bot_arena-{distribution('bot-arena').version}-py3-none-any.whl"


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
    files |= {f"{PACKAGED_AS}/{name}": path.read_bytes() for name, path in manual_files().items()}
    for game in all_games().values():
        files |= {} if is_ours(plugins().engines[game.name]) else _files_of(game)
    files[f"{info}/METADATA"] = _with_libraries(installed.read_text("METADATA") or "").encode()
    scripts = [f"{point.name} = {point.value}" for point in installed.entry_points.select(group=_SCRIPTS)]
    games = [f"{game} = {plugins().engines[game]}" for game in all_games()]
    files[f"{info}/entry_points.txt"] = "\n".join(
        [f"[{_SCRIPTS}]", *scripts, f"[{GROUP}]", *games, ""]
    ).encode()
    files[f"{info}/WHEEL"] = _WHEEL
    record = [f"{path},sha256={_hash(content)},{len(content)}" for path, content in files.items()]
    files[f"{info}/RECORD"] = "\n".join([*record, f"{info}/RECORD,,\n"]).encode()
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in files.items():
            archive.writestr(path, content)
    return buffer.getvalue()


def _files_of(game: Game[State]) -> dict[str, bytes]:
    """Returns the parts that the game names. The rest of its package may hold its maker's solutions."""
    files = {}
    for part in filter(None, (engine_module(game.name), game.house, game.starter, game.pages, game.analyst)):
        path = part_path(part)
        root, *parents = reversed(path.parents[: part.count(".") + 1])
        own = path.rglob("*") if path.is_dir() else [path, path.with_suffix(".md")]
        for file in sorted([*own, *(parent / "__init__.py" for parent in parents)]):
            if file.is_file() and file.suffix not in _COMPILED:
                files[file.relative_to(root).as_posix()] = file.read_bytes()
    return files


def _with_libraries(metadata: str) -> str:
    """Has pip install the games' libraries too, at the site's own versions."""
    libraries = {library for game in all_games().values() for library in game.libraries}
    providers = packages_distributions() if libraries else {}
    names = sorted({name for library in libraries for name in providers.get(library, ())})
    first, _, rest = metadata.partition("\n")
    return "\n".join(
        [first, *(f"Requires-Dist: {name}=={distribution(name).version}" for name in names), rest]
    )


def _hash(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
