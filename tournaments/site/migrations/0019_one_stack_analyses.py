"""Release 0.2 blamed actions in hopeless one-stack games of Multi-Stacks. Those are analysed again."""

import json
import zlib
from typing import Any

from django.db import migrations
from django.db.models import Q

_GAME = "multistacks"
_ANALYSIS_PRIORITY = 6


def analyse_again(apps: Any, _: object) -> None:
    analyses, jobs = (apps.get_model("tournaments", name).objects for name in ("StoredAnalysis", "Job"))
    done = analyses.filter(Q(match__game=_GAME) | Q(table__game=_GAME), findings__isnull=False)
    for pk in list(done.values_list("pk", flat=True)):
        stored = analyses.get(pk=pk)
        blames = any(mistake["blame"] == "avoidable" for mistake in stored.findings["mistakes"])
        if blames and _setup_of(stored).endswith(" stacks:1"):
            analyses.filter(pk=pk).update(findings=None)
            fields = {"priority": _ANALYSIS_PRIORITY, "lane": "upgrade", "is_trusted": True}
            jobs.create(kind="analysis", game=_GAME, analysis=stored, **fields)


def _setup_of(stored: Any) -> str:
    if stored.table:
        return str(stored.table.setup)
    return str(json.loads(zlib.decompress(stored.match.recording.packed))["setup"])


class Migration(migrations.Migration):
    dependencies = [("tournaments", "0018_site_limits")]

    operations = [migrations.RunPython(analyse_again, migrations.RunPython.noop)]
