"""What bots note with `Bot.chart`, from the worker to those who may see it."""

from arena.services import access
from arena.services.erasing_versions import erase_versions
from arena.viewer.playback import playback_of
from tests.sources import bot_source
from tournaments.site.games import matches
from tournaments.site.models import Match

CHARTER = "self.chart('hush' + '-chart', len(self.history))\nreturn state.legal_actions()[0]"


def test_a_chart_goes_only_to_those_who_see_the_log_and_is_erased_with_it(world, browse):
    version = world.upload("ada", "Mine", bot_source(CHARTER))
    cup = world.finish(world.tournament(version, world.upload("bob", "Rival")))
    page = cup.matches.first().get_absolute_url()
    paths = [page, f"{page}/trial", f"{page}/replay.json", f"{page}/replay.html"]
    paths += [f"/tournaments/{cup.pk}/replays.jsonl"]

    def seen_by(name):
        client = browse(name)
        return [
            path for path in ["/", f"/api/v1{page}", *paths] if b"hush-chart" in client.get(path).getvalue()
        ]

    assert set(seen_by("ada")) >= set(paths) <= set(seen_by("teacher"))
    assert seen_by("bob") == seen_by(None) == []
    erase_versions([version.pk])
    assert seen_by("teacher") == []


def test_copies_in_a_team_share_a_line_with_each_value_after_its_action(world):
    version = world.upload("ada", "Mine", bot_source(CHARTER, "multistacks"))
    matches.start_test(world.user("ada"), version)
    world.worker.drain()
    report = access.finished_report(world.user("ada"), Match.objects.get())

    points = [(index + 1, index) for index in range(len(report.replay.actions))]
    assert playback_of(report)["charts"] == [{"label": "hush-chart", "points": points}]
