"""The matches that are still sealed get negative ids, as `organising/sealed_ids.py` gives them."""

from typing import Any

from django.db import migrations
from django.db.models import F


def move_sealed_matches(apps: Any, _: object) -> None:
    def rows(name: str) -> Any:
        return apps.get_model("tournaments", name).objects

    for tournament in rows("Tournament").filter(sealed=True, revealed_at=None):
        _put_revealed_first(tournament)
        sealed, shift = tournament.matches.filter(is_unlisted=True, pk__gt=0), tournament.pk * 2**32
        for name in ("Job", "Recording", "SeatLog"):
            rows(name).filter(match__in=sealed).update(match=F("match") - shift)
        sealed.update(id=F("id") - shift)


def _put_revealed_first(tournament: Any) -> None:
    """The stored ties name their games by places in the playing order, which now begins with the revealed."""
    finished = tournament.matches.filter(status="finished").values_list("pk", flat=True)
    new_places = {pk: place for place, pk in enumerate(finished.order_by("is_unlisted", "pk"))}
    moved = [new_places[pk] for pk in finished.order_by("pk")]
    for tie in tournament.summary.get("ties", ()):
        for name in ("games", "deciding"):
            tie[name] = [moved[place] for place in tie[name]]
    tournament.save(update_fields=["summary"])


class Migration(migrations.Migration):
    dependencies = [("tournaments", "0015_out_of_ratings")]

    operations = [migrations.RunPython(move_sealed_matches, migrations.RunPython.noop)]
