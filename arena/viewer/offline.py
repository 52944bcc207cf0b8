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
from arena.viewer.playback import frame_of, frame_showing, playback_of
from bots.analysts import Analysis
from engines.protocol import Game, State
from engines.registry import all_games, find_game
from tournaments.modes import mode_of
from tournaments.play.reports import Report

_STATIC = Path(__file__).parent.parent / "web" / "static" / "arena"
_RELATIVE_IMPORT = re.compile(r'^((?:import|export [^";]*from) [^";]*")(\.\.?/[^"]+)', re.MULTILINE)
_POLICY = "default-src 'none'; script-src 'unsafe-inline' data:; style-src 'unsafe-inline'; img-src data:"
# In a notebook the page makes its frame as tall as itself, so no size in it may follow the frame's height.
_IN_A_FRAME = """<style>
body { min-height: 0; --board-height: 24rem; }
main { padding: .5rem; }
main:has(game-replay) { min-height: 31rem; }
</style>
<script type="module">
const fit = () => frameElement?.style.setProperty("height", `${document.body.offsetHeight + 1}px`);
new ResizeObserver(fit).observe(document.body);
</script>"""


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
    title = _title(game, report)
    kicker = f'<p class="kicker">{html.escape(game.title)}</p>'
    heading = f'<header class="heading"><div>{kicker}<h1>{html.escape(title)}</h1></div></header>'
    return _page(game, title, "replay.js", heading + _element("game-replay", game, playback, " data-linked"))


def framed_replay(report: Report) -> str:
    """Returns the replay for a notebook. A frame keeps its styles, keys and scripts to itself."""
    game = find_game(report.replay.game)
    replay = _element("game-replay", game, playback_of(report, game.winnable(report.replay.states())))
    return _frame(game, _title(game, report), "replay.js", replay, "64rem")


def framed_board(game: Game[State], state: State, names: Sequence[str], seat: int | None) -> str:
    """Returns one position for a notebook: as a replay draws it, or as that seat sees it."""
    frame = frame_of(game, state) if seat is None else frame_showing(game, state, game.view_for(state, seat))
    seats = [{"name": name, "side": game.seat_name(number)} for number, name in enumerate(names)]
    diagram = _element("game-diagram", game, {"frame": frame, "scene": {"seats": seats, "you": seat}})
    return _frame(game, f"A position of {game.title}", "board.js", diagram, "34rem")


def _title(game: Game[State], report: Report) -> str:
    return f" {mode_of(game).words['against']} ".join(dict.fromkeys(report.names))


def _frame(game: Game[State], title: str, module: str, content: str, width: str) -> str:
    page = html.escape(_page(game, title, module, content + _IN_A_FRAME))
    style = f"width: 100%; max-width: {width}; height: 36rem; border: 0"
    return f'<iframe title="{html.escape(title)}" style="{style}" allowfullscreen srcdoc="{page}"></iframe>'


def _element(tag: str, game: Game[State], shown: object, more_attributes: str = "") -> str:
    is_drawn = page_part(game.name, "static/board.js")
    board = _module_url(f"{static_folder(game.name)}/board.js") if is_drawn else ""
    return f"""<{tag} data-game="{game.name}" data-board="{board}"{more_attributes}>
<script type="application/json">{_script_json(shown)}</script>
</{tag}>"""


def _page(game: Game[State], title: str, module: str, content: str) -> str:
    style = page_part(game.name, "static/board.css")
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<title>{html.escape(title)}</title>
<link rel="icon" href="{_data_url("image/svg+xml", _read("icon.svg"))}">
<style>{_read("arena.css")}{_read("boards.css")}{style.read_text(encoding="utf-8") if style else ""}</style>
<script type="module">import "{_module_url(module)}";</script>
</head>
<body>
<main>
{content}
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
