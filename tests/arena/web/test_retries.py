"""Playing on from a mistake, in Run. The analyses are made up, and a real worker plays the tests."""

import io
import zipfile
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from arena.services import erasing
from bots.analysts import Analysis, Blame, Judgement, Mistake
from bots.site.models import Bot, Version
from bots.site.versions import find_version
from engines.registry import find_game
from engines.run import Run
from tests.played import stored_match
from tests.sources import bot_source
from tournaments.site.games import losses, matches, retries
from tournaments.site.ladder import featuring
from tournaments.site.models import Job, Match, Retry, StoredAnalysis

IN_PLACE = {"HX-Request": "true"}


def choosing(number, top=""):
    return bot_source(f"actions = state.legal_actions()\nreturn actions[{number} % len(actions)]", top=top)


def unchecked(world, source, author="ada", name="Mine"):
    version = world.submit(author, name, source)
    Job.objects.filter(version=version).delete()
    Version.objects.filter(pk=version.pk).update(status=Version.Status.READY)
    Bot.objects.filter(pk=version.bot_id).update(game="run", active=version)
    return find_version(version.pk, "run")


def game_with_mistake(seats, blame=Blame.AVOIDABLE, **fields):
    """Both sides take their first legal action. At index 1, the second legal action was better."""
    states, actions = [Run.start()], []
    while not states[-1].is_over:
        actions.append(str(states[-1].legal_actions()[0]))
        states.append(states[-1].apply(actions[-1]))
    match = stored_match(seats, str(states[0]), actions, **fields)
    made = Mistake(1, 1, actions[1], str(states[1].legal_actions()[1]), 0.5, blame=blame)
    analysis = Analysis(tuple(Judgement(0.1, False, action) for action in actions), (made,))
    StoredAnalysis.objects.create(match=match, findings=analysis.as_json())
    return match


@pytest.fixture
def first(world):
    return unchecked(world, choosing(0))


@pytest.fixture
def source(world, first):
    return game_with_mistake([find_version("house:greedy", "run"), first])


def play_on(world, client, source, version, **more):
    answer = client.post(f"/matches/{source.pk}/test?index=1", {"version": version.pk, **more})
    world.worker.drain()
    return client.get(answer.url)


@pytest.mark.parametrize(
    ("code", "verdict"),
    [(choosing(0), "repeated"), (choosing(1), "avoided"), (bot_source("1 / 0"), "fault")],
    ids=["same", "better", "crash"],
)
def test_a_version_meets_the_same_opponent_and_is_told_whether_the_mistake_is_gone(
    world, browse, source, code, verdict
):
    version = unchecked(world, code)
    page = play_on(world, browse("ada"), source, version)

    retry = Retry.objects.get()
    assert (retry.verdict, retry.match.versions) == (verdict, [source.versions[0], version])
    for action in filter(None, (source.recording.replay.actions[1], retry.action)):
        assert f"“{find_game('run').action_in_words(action)}”" in page.text
    assert page.context["attempt"].sentence in page.text
    assert page.context["may_compare"]
    assert retry.match not in losses.recent_losses(version, world.user("ada"))


def test_unchanged_code_that_avoids_its_mistake_by_chance_is_not_called_mended(world, browse):
    lucky = unchecked(world, choosing(1))
    source = game_with_mistake([find_version("house:greedy", "run"), lucky])

    page = play_on(world, browse("ada"), source, lucky).text

    assert ("can make it again" in page, "The mistake is gone" in page) == (True, False)
    assert "avoided this time" in browse("ada").get(f"/matches/{source.pk}/test?index=1").text


@pytest.mark.slow
def test_any_other_action_waits_for_the_analyst(world, browse, source):
    ada = browse("ada")
    test = ada.post(f"/matches/{source.pk}/test?index=1", {"version": unchecked(world, choosing(2)).pk}).url
    world.do(world.worker._claim())
    assert (Job.objects.get().kind, "hx-get" in ada.get(f"{test}/verdict").text) == ("analysis", True)

    world.worker.drain()

    assert Retry.objects.get().verdict in ("avoided", "other_mistake")
    assert "hx-get" not in ada.get(f"{test}/verdict").text


def test_bad_luck_gets_no_verdict(world, browse, first):
    lucky = game_with_mistake([find_version("house:greedy", "run"), first], Blame.LUCK)
    play_on(world, browse("ada"), lucky, first)
    assert Retry.objects.values_list("action", "verdict").get() == (lucky.recording.replay.actions[1], "")


def test_every_version_is_offered_and_only_its_author_sees_what_was_tried(world, browse, first, source):
    second, other = unchecked(world, choosing(1)), unchecked(world, choosing(1), name="Other")
    address = f"/matches/{source.pk}/test?index=1"
    test = play_on(world, browse("ada"), source, second).context["match"]

    own, strangers = browse("ada").get(address).context, browse("bob").get(address).context
    assert (own["own"], [one.version for one in own["attempts"]]) == ([second, first, other], [second])
    assert (strangers["own"], strangers["attempts"]) == ([], [])
    assert list(browse("ada").get(f"/bots/{first.bot_id}/tests").context["page"].rows) == [test]
    matches.start_test(world.user("teacher", organiser=True), first)
    assert list(browse("ada").get(f"/bots/{first.bot_id}/tests").context["page"].rows) == [test]


def test_an_opponent_that_is_erased_must_be_replaced(world, browse, first):
    source = game_with_mistake([unchecked(world, choosing(0), "bob"), first])
    erasing.erase_person(world.user("bob"))
    address, ada = f"/matches/{source.pk}/test?index=1", browse("ada")

    assert ada.post(address, {"version": first.pk}).status_code == 400
    assert ada.post(address, {"version": first.pk, "other": "house:random"}).status_code == 302


def test_in_co_op_the_new_version_takes_every_seat_of_the_old(world):
    old, new, partner = (
        find_version(f"house:{name}", "multistacks") for name in ("random", "master", "greedy")
    )
    table = find_game("multistacks").tables[-1]
    tests = [matches.start_test(world.user("ada"), old, other, table) for other in (None, partner)]
    world.worker.drain()

    for test in Match.objects.filter(pk__in=[test.pk for test in tests]):
        index = next(n for n, state in enumerate(test.recording.replay.states()) if state.player == 0)
        again = retries.start(world.user("ada"), new, retries.moment_in(test, index))
        assert again.versions == [new if version == old else version for version in test.versions]
        assert (again.lineup, again.table) == (test.lineup, test.table)


@pytest.mark.slow
def test_the_editor_plays_on_with_the_bots_own_code_and_data(world, browse, source):
    ada, packed = browse("ada"), io.BytesIO()
    code = choosing("NUMBER", top="NUMBER = int(open('weights.json').read())")
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("mine.py", code)
        archive.writestr("weights.json", "0")
    ada.post("/upload", {"name": "Mine", "file": SimpleUploadedFile("mine.zip", packed.getvalue())})
    world.worker.drain()

    chosen = {"version": Version.objects.latest("pk").pk, "in_editor": "yes"}
    editor = ada.post(f"/matches/{source.pk}/test?index=1", chosen, follow=True).context
    assert editor["given"]["original"] == {"source": code, "name": "Mine", "is_hidden": False}
    edited = {"source": code.replace("NUMBER %", "(NUMBER + 1) %"), "name": "Mine"}
    ada.post(editor["test_url"], edited, headers=IN_PLACE)
    ada.post(editor["given"]["address"], edited)
    world.worker.drain()

    retry, submitted = Retry.objects.get(), Version.objects.latest("pk")
    assert (retry.verdict, retry.match.versions[0]) == ("avoided", source.versions[0])
    assert ada.get(f"/matches/{retry.pk}/trial").context["attempt"].retry == retry
    assert (submitted.status, sorted(submitted.bundle.unpack().files)) == (
        "ready",
        ["mine.py", "weights.json"],
    )


def test_the_front_page_changes_its_game_only_once_the_next_is_analysed(world, source, first):
    featuring.choose_next()
    later = game_with_mistake(source.versions)
    findings = StoredAnalysis.objects.get(match=later).findings
    StoredAnalysis.objects.filter(match=later).delete()
    featuring.choose_next()
    assert (featuring.featured(), Job.objects.count()) == (source, 0)

    StoredAnalysis.objects.update(featured_at=timezone.now() - timedelta(hours=1))
    featuring.choose_next()
    assert (featuring.featured(), Job.objects.get().analysis.match) == (source, later)

    StoredAnalysis.objects.filter(match=later).update(findings=findings)
    assert featuring.featured() == later
    Match.objects.filter(pk=later.pk).update(audience=Match.Audience.STAFF)
    assert featuring.featured() == source


def test_a_link_from_inside_a_better_line_plays_on_from_there(world, browse, source, first):
    ada, address = browse("ada"), f"/matches/{source.pk}/test?index=1&better=1"
    before = source.recording.replay.states()[1]

    in_editor = ada.post(address, {"version": first.pk, "in_editor": "yes"}).url
    test = ada.post(address, {"version": first.pk}).url
    world.worker.drain()

    retry = Retry.objects.get()
    assert (retry.match.position, retry.verdict) == (str(before.apply(before.legal_actions()[1])), "")
    assert "#before-2-better-1" in ada.get(test).text and "#before-2-better-1" in ada.get(in_editor).text
