"""A format's plain settings reach the form, the API, the command and the log with no code of their own."""

import pytest

from arena.cli.tournament import tournament as command
from engines.registry import all_games
from tests.open_form import OpenForm
from tests.played import in_hours
from tournaments.formats import CONTESTS
from tournaments.formats.settings import plain_settings
from tournaments.site.models import Tournament

SETTINGS = [
    pytest.param(kind, setting, id=f"{kind} {name}")
    for kind, format_type in CONTESTS.items()
    for name, setting in plain_settings(format_type).items()
]


def opened(world, kind, setting):
    game = next(game for game in all_games().values() if setting.suits(game))
    wanted = {"name": "Cup", "game": game.name, "kind": kind, "deadline": in_hours(1).isoformat()}
    references = {"against": ["house:greedy"]} if kind == "gauntlet" else {}
    return (
        world.api("teacher").post("/api/v1/tournaments", wanted | references, "application/json").json()["id"]
    )


@pytest.mark.parametrize(("kind", "setting"), SETTINGS)
def test_a_setting_is_changed_by_the_api_kept_by_the_form_and_logged(world, browse, kind, setting):
    pk, teacher = opened(world, kind, setting), world.api("teacher")
    value = not setting.default if setting.plain_type is bool else setting.most - 1

    assert (
        teacher.patch(f"/api/v1/tournaments/{pk}", {setting.name: value}, "application/json").json()[
            setting.name
        ]
        == value
    )

    page = f"/tournaments/{pk}/edit"
    assert setting.label in browse("teacher").get(page).text
    assert OpenForm(browse("teacher"), page, "name").send(name="Final").status_code == 302
    tournament = Tournament.objects.get(pk=pk)
    assert (tournament.name, getattr(tournament.format, setting.name)) == ("Final", value)
    assert setting.noun in tournament.changes.first().text
    assert (setting.name in [option.name for option in command.params]) is (setting.option is not None)


@pytest.mark.parametrize(("kind", "setting"), [one for one in SETTINGS if one.values[1].plain_type is int])
def test_a_number_out_of_its_range_is_refused(world, kind, setting):
    pk = opened(world, kind, setting)
    for value in (setting.least - 1, setting.most + 1):
        refusal = world.api("teacher").patch(
            f"/api/v1/tournaments/{pk}", {setting.name: value}, "application/json"
        )
        assert (refusal.status_code, f"{setting.most:,}" in refusal.text) == (400, True)
