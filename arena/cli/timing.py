"""Shows how much CPU time the bots used, and where it went."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from heapq import nlargest
from statistics import fmean

import click

from arena.cli.references import is_house
from arena.cli.terminal import plain, print_table
from bots.bundle import Bundle
from bots.faults import FaultKind
from bots.limits import Clock
from bots.sandbox.profiles import Profile
from tournaments.play.reports import Report

_LISTED_FUNCTIONS = 10
_LISTED_LINES = 8


def print_cpu_times(reports: Sequence[Report], names: Iterable[str]) -> None:
    """Prints each bot's CPU times. A game counts once for each seat that the bot had."""
    used: defaultdict[str, list[tuple[float, float, float]]] = defaultdict(list)
    for report in reports:
        for name, figures in zip(report.names, _seat_times(report), strict=True):
            used[name].append(figures)
    rows = []
    for name in filter(used.__contains__, names):
        games, actions, left = zip(*used[name], strict=True)
        seconds = (f"{figure:.3f}" for figure in (fmean(games), max(games), max(actions)))
        rows.append([name, *seconds, "untimed" if is_house(name) else f"{min(left):.3f}"])
    if rows:
        click.echo()
        header = ["CPU seconds", "Mean per game", "Most in a game", "Longest action", "Least time left"]
        print_table(header, rows, text_columns=[0])


def _seat_times(report: Report) -> Iterator[tuple[float, float, float]]:
    """Yields each seat's total seconds, its longest action, and the least time that its clock showed."""
    replay, clock = report.replay, Clock.parse(report.replay.clock)
    actors = [state.player for state in replay.states()[: len(replay.actions)]]
    decisions = list(zip(actors, replay.times_ms, strict=False))[replay.opening :]
    for seat, total in enumerate(report.cpu_seconds):
        spent = [milliseconds / 1000 for actor, milliseconds in decisions if actor == seat]
        if (fault := report.fault_of(seat)) and fault.kind == FaultKind.TIMEOUT:
            spent.append(total - sum(spent))
        left = least = clock.base
        for seconds in spent:
            least = min(least, left - seconds)
            left += clock.increment - seconds
        yield total, max([0.0, *spent]), max(0.0, least)


def print_profiles(reports: Sequence[Report], bundles: Mapping[str, Bundle], err: bool) -> None:
    """Prints where each bot's time went. `bundles` is keyed by the bots' names."""
    profiles: defaultdict[str, Profile] = defaultdict(Profile)
    for report in reports:
        for seat, profile in report.profiles.items():
            profiles[report.names[seat]].add(profile)
    if not profiles:
        click.echo("\nThere is no profile, since no game was played in this run.", err=err)
    for name in filter(profiles.__contains__, bundles):
        _print_profile(name, profiles[name], bundles[name].sources(), err)


def _print_profile(name: str, profile: Profile, sources: Mapping[str, str], err: bool) -> None:
    if not (total := profile.seconds):
        why = "it took almost no time, or it uses SIGALRM itself"
        click.echo(plain(f"\n{name} has no profile: {why}."), err=err)
        return
    click.echo(plain(f"\nWhere {name} spent {total:.2f} CPU seconds:"), err=err)
    functions = [
        [
            f"{profile.by_function[function] / total:.0%}",
            f"{profile.with_calls[function] / total:.0%}",
            function,
        ]
        for function in nlargest(_LISTED_FUNCTIONS, profile.with_calls, key=profile.by_function.__getitem__)
    ]
    print_table(["Own time", "With its calls", "Function"], functions, text_columns=[2], err=err)
    click.echo(err=err)
    lines = [
        [f"{profile.by_line[place] / total:.0%}", place, _code_at(place, sources)]
        for place in nlargest(_LISTED_LINES, profile.by_line, key=profile.by_line.__getitem__)
    ]
    print_table(["Time", "Line", "Code"], lines, text_columns=[1, 2], err=err)


def _code_at(place: str, sources: Mapping[str, str]) -> str:
    file, _, number = place.rpartition(":")
    lines = sources.get(file, "").split("\n")
    return lines[int(number) - 1].strip()[:100] if number.isdecimal() and int(number) <= len(lines) else ""
