"""All that the last release offered to programs is still offered, unless the changelog says otherwise."""

import re

import pytest

from tests.released import commands, library, records
from tests.released.comparing import FREE, INTERVALS, assert_kept, assert_none
from tests.released.routes import route_differences
from tests.released.shapes import shape_differences
from tests.released.tour import take_tour

RELEASE = records.RELEASES[-1]
# The words of a fault or a check, the names of the sandbox's protections, and measured times.
FREE_IN_CALLS = FREE | INTERVALS | {"message", "detail", "checks", "times_ms", "readings", "cpu_seconds"}
CO_OP_ON_SHARED_DEALS = re.compile("(tournament|compare) .*--game multistacks")


@pytest.fixture(scope="module")
def tour(sandbox, tmp_path_factory):
    return take_tour(tmp_path_factory.mktemp("tour"))


@pytest.mark.slow
def test_every_route_takes_what_it_took(tour):
    then = records.read(RELEASE / "routes.json")
    # The changelog tells scripts to give a tournament's `players` as a list.
    for route in (
        "POST /api/v1/tournaments",
        "POST /api/v1/tournaments/estimate",
        "PATCH /api/v1/tournaments/{id}",
    ):
        then[route]["inputs"]["application/json players"]["takes"].remove("integer")

    assert_none(route_differences(then, tour["routes"]))


@pytest.mark.slow
def test_every_answer_has_its_members_with_their_types(tour):
    then = records.read(RELEASE / "tour.json.xz")["shapes"]

    assert_none(
        line
        for label in then
        for line in shape_differences(then[label], tour["shapes"].get(label, {}), label)
    )


@pytest.mark.slow
def test_statuses_columns_pages_and_the_effects_of_settings_are_the_same(tour):
    assert_kept(records.read(RELEASE / "tour.json.xz")["values"], tour["values"])


def test_every_command_takes_its_options_and_arguments(tmp_path):
    then = records.read(RELEASE / "commands.json")["commands"]

    now = commands.commands_offered(tmp_path, then)

    assert_kept(then, now, {"fewest_arguments", "most_arguments", "default"})
    for name, old in then.items():
        assert now[name]["fewest_arguments"] <= old["fewest_arguments"], name
        assert now[name]["most_arguments"] >= old["most_arguments"], name
        for flag, option in now[name]["options"].items():
            assert flag in old["options"] or not option["required"], f"{name} {flag}"
            # The help may come to give a default in words.
            defaults = {option.get("default"), old["options"].get(flag, {}).get("default")} - {None}
            assert len(defaults) <= 1, f"{name} {flag}"


@pytest.mark.slow
def test_every_setting_is_still_read(tmp_path):
    assert set(records.read(RELEASE / "commands.json")["settings"]) <= set(commands.settings_read(tmp_path))


@pytest.mark.slow
def test_a_seed_gives_the_same_games_and_a_call_the_same_exit_status(sandbox, tmp_path):
    then = records.read(RELEASE / "calls.json.xz")
    # The changelog tells why co-op round robins and comparisons now play other games.
    calls = {line: said for line, said in then["calls"].items() if not CO_OP_ON_SHARED_DEALS.match(line)}

    assert_kept(calls, commands.make_calls(tmp_path, then["files"], calls), FREE_IN_CALLS)


def test_python_names_take_the_same_arguments_and_give_the_same_values(tmp_path):
    then = records.read(RELEASE / "library.json.xz")

    now = library.evaluate(tmp_path, then)

    assert_kept(then["values"], now["values"], free=())
    kept = {name: now["parameters"][name][: len(old)] for name, old in then["parameters"].items()}
    assert_kept(then["parameters"], kept, free=())
    for name, old in then["parameters"].items():
        assert all("default" in added for added in now["parameters"][name][len(old) :]), name
