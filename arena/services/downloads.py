"""The files that pages and the API offer for download."""

import json
import shutil
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, islice
from typing import IO

from django.contrib.auth.models import User
from django.http import FileResponse, HttpRequest, StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from arena.course import grades, sources, students
from arena.operations.address import site_address
from arena.services.access import Viewer, visible_matches
from arena.services.documents import matches_json
from bots.site.models import Version
from bots.site.stored_files import open_packed
from engines.protocol import GameInfo
from tournaments.site.games import exports, losses
from tournaments.site.ladder import leaderboard
from tournaments.site.models import Tournament
from tournaments.site.models.match import MatchQuerySet

_LONGEST_STEM = 50


def _stem(tournament: Tournament) -> str:
    """Returns the start of a file's name. Only letters, digits, hyphens and underscores are safe in it."""
    return slugify(tournament.name[:_LONGEST_STEM], allow_unicode=True) or f"tournament-{tournament.pk}"


def _stream(lines: Iterator[str], content_type: str, filename: str) -> StreamingHttpResponse:
    chunks = iter(lambda: "".join(islice(lines, 100)), "")
    headers = {"Content-Disposition": content_disposition_header(True, filename) or ""}
    return StreamingHttpResponse(chunks, content_type=f"{content_type}; charset=utf-8", headers=headers)


def _csv(lines: Iterator[str], filename: str) -> StreamingHttpResponse:
    # Without the byte order mark, Excel garbles every name outside ASCII.
    return _stream(chain(["\ufeff"], lines), "text/csv", filename)


def _replay_lines(viewer: Viewer, matches: MatchQuerySet, with_logs: bool) -> Iterator[str]:
    for chunk in exports.in_chunks(matches.with_seats(), 100):
        yield from (json.dumps(document) + "\n" for document in matches_json(viewer, chunk, with_logs))


def rated_games(game: GameInfo) -> StreamingHttpResponse:
    return _csv(leaderboard.export(game), f"{game.name}-rated-games.csv")


def tournament_games(viewer: Viewer, tournament: Tournament) -> StreamingHttpResponse:
    lines = exports.games_csv(tournament.game, visible_matches(viewer, tournament))
    return _csv(lines, f"{_stem(tournament)}-games.csv")


def tournament_replays(viewer: Viewer, tournament: Tournament, with_logs: bool) -> StreamingHttpResponse:
    lines = _replay_lines(viewer, visible_matches(viewer, tournament), with_logs)
    return _stream(lines, "application/jsonl", f"{_stem(tournament)}-replays.jsonl")


def tournament_grades(tournament: Tournament) -> StreamingHttpResponse:
    return _csv(grades.grades_csv(tournament), f"{_stem(tournament)}-grades.csv")


def tournament_gradebook(tournament: Tournament) -> StreamingHttpResponse:
    return _csv(grades.gradebook(tournament), f"{_stem(tournament)}-gradebook.csv")


def password_links(request: HttpRequest, renew: bool) -> StreamingHttpResponse:
    return _csv(students.password_links_csv(site_address(request), renew), "password-links.csv")


def mistake_positions(reader: User, version: Version) -> StreamingHttpResponse:
    lines = losses.positions_file(version, losses.review(version, reader).mistakes)
    return _stream(lines, "text/plain", f"version-{version.pk}-positions.txt")


def _zip(write: Callable[[IO[bytes]], object], filename: str) -> FileResponse:
    """Sends a zip from a temporary file, so that a slow client holds neither memory nor a thread."""
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    write(file)
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=filename)


def tournament_sources(tournament: Tournament) -> FileResponse:
    return _zip(partial(sources.write_zip, tournament), f"{_stem(tournament)}-sources.zip")


def version_source(version: Version) -> FileResponse:
    return _zip(partial(shutil.copyfileobj, open_packed(version.bundle_id)), f"version-{version.pk}.zip")
