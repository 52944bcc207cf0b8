"""Files to download, for pages and the API alike. Their names hold none of a user's text."""

import io
import json
import tempfile
from collections.abc import Iterator
from itertools import chain, islice

from django.db.models import QuerySet
from django.http import FileResponse, StreamingHttpResponse

from arena.accounts.access import Viewer
from arena.api.schemas.matches import matches_json
from bots.site.models import Version
from engines.protocol import GameInfo
from tournaments.site.history import exports
from tournaments.site.history.search import WITH_NAMES
from tournaments.site.ladder import leaderboard
from tournaments.site.models import Match, Tournament
from tournaments.site.organising import marking


def _stream(lines: Iterator[str], content_type: str, filename: str) -> StreamingHttpResponse:
    chunks = iter(lambda: "".join(islice(lines, 100)), "")
    headers = {"Content-Disposition": f'attachment; filename="{filename}"'}
    return StreamingHttpResponse(chunks, content_type=f"{content_type}; charset=utf-8", headers=headers)


def _csv(lines: Iterator[str], filename: str) -> StreamingHttpResponse:
    # Without the byte order mark, Excel garbles every name outside ASCII.
    return _stream(chain(["\ufeff"], lines), "text/csv", filename)


def _replay_lines(viewer: Viewer, matches: QuerySet[Match]) -> Iterator[str]:
    stream = exports.in_chunks(matches.select_related(*WITH_NAMES), 100)
    while chunk := list(islice(stream, 100)):
        yield from (json.dumps(document) + "\n" for document in matches_json(viewer, chunk))


def rated_games(game: GameInfo) -> StreamingHttpResponse:
    return _csv(leaderboard.export(game), f"{game.name}-rated-games.csv")


def tournament_games(tournament: Tournament) -> StreamingHttpResponse:
    return _csv(
        exports.games_csv(tournament.game, tournament.matches.all()), f"tournament-{tournament.pk}-games.csv"
    )


def tournament_replays(viewer: Viewer, tournament: Tournament) -> StreamingHttpResponse:
    lines = _replay_lines(viewer, tournament.matches.all())
    return _stream(lines, "application/jsonl", f"tournament-{tournament.pk}-replays.jsonl")


def tournament_marks(tournament: Tournament) -> StreamingHttpResponse:
    return _csv(marking.marks_csv(tournament), f"tournament-{tournament.pk}-marks.csv")


def tournament_sources(tournament: Tournament) -> FileResponse:
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    marking.write_sources(tournament, file)
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=f"tournament-{tournament.pk}-sources.zip")


def version_source(version: Version) -> FileResponse:
    packed = io.BytesIO(bytes(version.bundle.packed))
    return FileResponse(packed, as_attachment=True, filename=f"version-{version.pk}.zip")
