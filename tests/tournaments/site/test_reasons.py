"""A reason for a disqualification is stored with ids, and shows present names."""

import pytest

from arena.services import deleting, moderation
from tests.played import in_hours
from tournaments.site.contests import entries, renaming
from tournaments.site.models import Entrant

REASON = "Copier by bob copies ada/Scorer, like Scorer and ada."


@pytest.fixture
def bots(world):
    scorer, copier = world.upload("ada", "Scorer"), world.upload("bob", "Copier")
    cup = world.tournament(copier, "house:random", starts_at=in_hours(1))
    entries.disqualify(cup.entrants.get(bot=copier.bot), REASON)
    return scorer.bot, copier.bot


def reason():
    return Entrant.objects.get(is_disqualified=True).reason


def test_an_organisers_renaming_shows_in_labels_and_in_the_entrys_own_names(world, bots):
    assert reason() == REASON
    for bot, name in zip(bots, ("One", "Two"), strict=True):
        renaming.rename_bot(bot, name, is_moderation=True)
    moderation.rename_person(world.user("ada"), "ann")
    moderation.rename_person(world.user("bob"), "ben")

    assert reason() == "Two by ben copies ann/One, like Scorer and ada."


@pytest.mark.parametrize("change", [lambda bot: renaming.rename_bot(bot, "nothing"), deleting.delete_bot])
def test_an_author_cannot_reword_it_and_their_own_name_is_still_followed(world, bots, change):
    change(bots[0])
    renaming.rename_bot(bots[1], "Innocent")
    assert reason() == REASON

    moderation.rename_person(world.user("ada"), "ann")
    assert "ann/Scorer" in reason()
