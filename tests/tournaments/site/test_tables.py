import pytest

from arena.api.schemas.matches import human_game_json
from bots.errors import UserError
from bots.site.versions import find_version
from engines.registry import find_game
from tests.sources import bot_source
from tournaments.site.games import human_games, matches
from tournaments.site.models import Job

RUN, STACKS = find_game("run"), find_game("multistacks")


def test_a_whole_game_with_partners_never_shows_the_pile_before_its_end(world):
    ada, greedy = world.user("ada"), find_version("house:greedy", "multistacks")
    table = human_games.start_human_game(ada, STACKS, [greedy, None, greedy])
    pile = max(table.setup.split(), key=len)

    while True:
        world.worker.drain()
        table.refresh_from_db()
        assert not Job.objects.exists()
        if (document := human_game_json(ada, table))["over"]:
            break
        # A view lists the pile in sorted order, which a few last cards could follow by chance.
        assert pile[-35:] not in str(document)
        table = human_games.act(table, document["legal"][-1].upper())

    assert pile in document["setup"]
    assert document["cards_left"] == table.resumed().state.cards_left


def test_wrong_repeated_and_early_actions_are_refused(world):
    table = human_games.start_human_game(world.user("ada"), RUN, [None, find_version("house:random", "run")])

    with pytest.raises(UserError, match="start row"):
        human_games.act(table, "place cow e3")
    human_games.act(table, "place cow a1", seen=0)
    with pytest.raises(UserError, match="not your turn"):
        human_games.act(table, "place cow a7")
    world.worker.drain()
    with pytest.raises(UserError, match="moved on"):
        human_games.act(table, "place cow c1", seen=0)


def test_playing_on_from_a_replay_keeps_the_view_and_shuffles_the_pile(world):
    version = world.upload("ada", "bot", bot_source(game="multistacks"))
    match = matches.start_test(world.user("ada"), version)
    world.worker.drain()
    match.refresh_from_db()

    table = human_games.start_human_game_from(world.user("ada"), match, 2, [None, version])

    ours, theirs = table.resumed().state, match.recording.replay.states()[2]
    assert ours.view() == theirs.view()
    assert ours != theirs


def test_any_listed_bot_can_be_played_and_their_faults_stay_private(world):
    # It passes its check, where no game begins with one action made for it.
    theirs = world.upload(
        "bob",
        "bot",
        bot_source(top="") + "    def __init__(self):\n        assert len(self.history) != 1, 'hush'\n",
    )
    ada = world.user("ada")
    theirs.bot.is_hidden = True
    with pytest.raises(UserError, match="not public"):
        human_games.start_human_game(ada, RUN, [None, theirs])
    theirs.bot.is_hidden = False

    table = human_games.act(human_games.start_human_game(ada, RUN, [None, theirs]), "place cow a1")
    world.worker.drain()
    table.refresh_from_db()

    document = human_game_json(ada, table)
    assert (document["over"], document["winner"], document["fault"]["detail"]) == (True, 0, "")
