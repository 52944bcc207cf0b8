"""The site's viewer and one match in a single HTML file, which needs no server."""

import base64
import html
import json
import posixpath
import re
from collections.abc import Sequence
from pathlib import Path

from arena.viewer.analysis import analysed_playback
from arena.viewer.parts import page_part, static_folder
from arena.viewer.playback import playback_of
from bots.analysts import Analysis
from engines.registry import all_games, find_game
from tournaments.modes import mode_of
from tournaments.play.reports import Report

_STATIC = Path(__file__).parent.parent / "web" / "static" / "arena"
_RELATIVE_IMPORT = re.compile(r'^((?:import|export [^";]*from) [^";]*")(\.\.?/[^"]+)', re.MULTILINE)
_POLICY = "default-src 'none'; script-src 'unsafe-inline' data:; style-src 'unsafe-inline'; img-src data:"


def offline_html(
    report: Report, winnable: Sequence[bool | None] | None = None, *, analysis: Analysis | None = None
) -> str:
    """Returns the page. `winnable` is worked out unless it is given, or an analysis takes its place."""
    game = find_game(report.replay.game)
    if analysis:
        playback = analysed_playback(report, analysis)
    else:
        winnable = game.winnable(report.replay.states()) if winnable is None else winnable
        playback = playback_of(report, winnable)
    is_drawn = page_part(game.name, "static/board.js")
    board = _module_url(f"{static_folder(game.name)}/board.js") if is_drawn else ""
    style = page_part(game.name, "static/board.css")

    title = html.escape(f" {mode_of(game).words['against']} ".join(dict.fromkeys(report.names)))
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<title>{title}</title>
<link rel="icon" href="{_data_url("image/svg+xml", _read("icon.svg"))}">
<style>{_read("arena.css")}{_read("boards.css")}{style.read_text(encoding="utf-8") if style else ""}</style>
<script type="module">import "{_module_url("replay.js")}";</script>
</head>
<body>
<main>
<header class="heading"><div><p class="kicker">{html.escape(game.title)}</p><h1>{title}</h1></div></header>
<game-replay data-board="{board}" data-linked>
<script type="application/json">{_script_json(playback)}</script>
</game-replay>
</main>
</body>
</html>
"""


def _module_url(name: str) -> str:
    """Returns a module as a data URL with its imports embedded, as Safari before 16.4 has no import maps."""

    def embedded(relative: re.Match[str]) -> str:
        imported = posixpath.normpath(posixpath.join(posixpath.dirname(name), relative[2]))
        return relative[1] + _module_url(imported)

    return _data_url("text/javascript", _RELATIVE_IMPORT.sub(embedded, _read(name)))


def _read(name: str) -> str:
    folder, _, rest = name.partition("/")
    of_games = (page_part(game, f"static/{rest}") for game in all_games() if static_folder(game) == folder)
    return (next(of_games, None) or _STATIC / name).read_text(encoding="utf-8")


def _data_url(kind: str, text: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(text.encode()).decode()}"


def _script_json(value: object) -> str:
    # With no "<" left, no name or log can close the script element.
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")
