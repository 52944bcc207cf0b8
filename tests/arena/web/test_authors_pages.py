"""What an author meets between a loss and the next upload."""

import io
import re
import zipfile

import pytest
from django.utils import timezone

from arena.accounts.throttle import Rate
from arena.services import actions, uploading
from arena.web import sources
from bots.site.models import Bot
from bots.site.versions import find_version
from engines.protocol import Table
from engines.run import Run
from tests.played import stored_match
from tests.sources import bot_source
from tournaments.site.contests import controls
from tournaments.site.models import Entrant, Tournament


def house(*names):
    return [find_version(f"house:{name}", "run") for name in names]


def test_rows_say_won_or_lost_from_the_chosen_side(browse):
    state, played = Run.start(), []
    while not state.is_over:
        played.append(str(state.legal_actions()[-1]))
        state = state.apply(played[-1])
    match = stored_match(house("random", "greedy"), str(Run.start()), played)

    for seat, version in enumerate(match.versions):
        expected = ["won" if seat == match.outcome.winner else "lost"]
        for path in (
            f"/bots/{version.bot_id}",
            f"/matches?version={version.pk}",
            f"/matches?bot={version.bot_id}",
        ):
            assert re.findall(r'badge \w+">(won|lost)<', browse().get(path).text) == expected


def test_the_same_comparison_is_the_first_one_and_costs_nothing(world, settings):
    (new, old), ada = house("greedy", "random"), world.user("ada")
    first = actions.compare(ada, new, old)
    others = {actions.compare(ada, old, new), actions.compare(ada, new, old, gain=100)}
    settings.ARENA_RATE_FACTOR = 0.01
    assert Rate.TOURNAMENT.allowed == 1

    assert actions.compare(ada, new, old) == first
    assert len(others - {first}) == 2
    controls.cancel(first)
    assert actions.compare(world.user("bob"), new, old) not in {first, *others}


def test_a_comparison_at_named_tables_does_not_answer_the_plain_question(world):
    new, old = (find_version(f"house:{name}", "multistacks") for name in ("greedy", "random"))
    named, plain = (actions.compare(world.user("ada"), new, old, at) for at in ([Table(2)], []))

    assert named != plain == actions.compare(world.user("ada"), new, old)


def zipped(world, **files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in {"bot_py": bot_source(), **files}.items():
            archive.writestr(name.replace("_", "."), content)
    return uploading.store(world.author("ada"), "Mine", "bot.zip", packed.getvalue(), timezone.now())


def test_the_diff_shows_small_text_files_of_data(world):
    many = ", ".join(map(str, range(200)))
    old = zipped(world, weights_json='{"<b>": 1}', line_json=many, net_bin=b"\0\1", big_txt="a\n" * 40_000)
    new = zipped(
        world,
        weights_json='{"<b>": 2}',
        line_json=many.replace(" 77,", " 7.7,"),
        net_bin=b"\0\2",
        big_txt="b\n" * 40_000,
    )
    added = {
        file.path: file.lines and [html for kind, html in file.lines if kind == "added"]
        for file in sources.changes(old, new).files
    }
    assert added == {
        "weights.json": ["+{&quot;&lt;b&gt;&quot;: 2}"],
        "line.json": ["+ 7.7,"],
        "net.bin": None,
        "big.txt": None,
    }


def test_a_draft_follows_its_bot_to_a_new_name_but_never_to_anothers_bot(world, browse):
    own, theirs = world.submit("ada", "Old").bot, world.submit("bob", "Theirs").bot
    actions.change_bot(world.user("ada"), own, name="New")
    draft = {"name": "Old", "source": bot_source()}

    assert "version 2" in browse("ada").get("/upload/outlook", {"name": "Old", "bot": own.pk}).text
    for bot in (own, theirs):
        browse("ada").post("/write/run", draft | {"bot": bot.pk})

    made = Bot.objects.filter(author=own.author).order_by("name")
    assert [(bot.name, bot.versions.count()) for bot in made] == [("New", 2), ("Old", 1)]


def test_a_rejected_upload_opens_in_its_own_games_editor_at_its_line(world, browse):
    source = bot_source("return (", game="multistacks").encode()
    version = uploading.store(world.author("ada"), "Cards", "cards.py", source, timezone.now())
    world.worker.drain()

    address = browse("ada").get(version.get_absolute_url()).context["editor_url"]
    assert address == f"/write/multistacks?version={version.pk}"
    assert browse("ada").get(address).context["given"]["failure"]["line"] == "7"


@pytest.mark.parametrize("path", ["/write/run", "/write/run/test"])
def test_an_ended_session_gets_a_link_back_to_the_same_editor(browse, path):
    headers = {"HX-Request": "true", "HX-Current-URL": "http://testserver/write/run?version=3"}
    refusal = browse().post(f"{path}?version=3", {"source": "pass"}, headers=headers)
    assert (refusal.status_code, 'href="/login?next=%2Fwrite%2Frun%3Fversion%3D3"' in refusal.text) == (
        400,
        True,
    )


def test_a_clone_names_each_bot_that_it_leaves_out(world, teacher, call):
    cup = world.tournament("house:random", "house:greedy", "house:master")
    cup.entrants.filter(bot__name="master").update(is_disqualified=True)
    retired, unready = (world.submit("ada", name).bot for name in ("Tired", "Late"))
    Bot.objects.filter(pk=retired.pk).update(is_retired=True)
    Entrant.objects.bulk_create(Entrant(tournament=cup, bot=bot) for bot in (retired, unready))
    path = cup.get_absolute_url()

    for text in (
        teacher.get(path).text,
        teacher.get(f"/tournaments/new/run?like={cup.pk}").text,
        teacher.post(f"{path}/clone", follow=True).text,
        call("teacher", "post", f"{path}/clone").json()["left_out"],
    ):
        note = re.search("Left out of the copy[^.]*", text)[0]
        assert re.findall(r"house:\w+|ada/\w+", note) == ["house:master", "ada/Tired", "ada/Late"]
    assert Tournament.objects.latest("pk").entrants.count() == 2
