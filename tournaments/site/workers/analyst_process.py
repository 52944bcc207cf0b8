"""An analyst runs in a process of its own, which reads a question and writes the answer, both as JSON.

In the worker's own process, a compiled search would keep the heartbeat from running, could not be paused for
a check, and would take the worker along if it crashed.
"""

import json
import signal
import subprocess
import sys
import tempfile
from collections.abc import Generator
from contextlib import redirect_stdout, suppress
from dataclasses import replace
from typing import Any

from bots.analysts import Analysis
from engines.registry import with_place
from tournaments.play.analysis import Retried, analyse, judge_instead
from tournaments.play.replays import Json, Replay
from tournaments.play.reports import Report

_STEP_SECONDS = 0.1
# This limit only ends an analyst that hangs. The time between steps does not count.
_MOST_SECONDS = 900
_ERROR_BYTES = 2000


class AnalystFailed(Exception):
    pass


def analyse_apart(replay: Replay) -> Generator[None, None, Analysis]:
    return Analysis.from_json((yield from _ask({"replay": replay.as_json()})))


def judge_apart(
    report: Report, analysis: Analysis, index: int, action: str
) -> Generator[None, None, Retried]:
    """Judges the action as if it had been played in place of the mistake with this index."""
    question = {"report": report.as_json(), "analysis": analysis.as_json(), "index": index, "action": action}
    return Retried((yield from _ask(question)))


def _ask(question: Json) -> Generator[None, None, Any]:
    """The analyst runs only during a step. Closing the generator kills it."""
    with tempfile.TemporaryFile() as file:
        file.write(json.dumps(question).encode())
        file.seek(0)
        command = [sys.executable, "-P", "-m", __name__]
        process = subprocess.Popen(command, stdin=file, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    with process:
        try:
            answer, errors = yield from _await(process)
        finally:
            process.kill()
    if process.returncode:
        yield  # If one signal stopped both the analyst and the worker, the worker hands the job back here.
        last_words = errors[-_ERROR_BYTES:].decode(errors="replace").replace("\0", "").strip()
        raise AnalystFailed(last_words or f"The analyst's process ended with status {process.returncode}.")
    return json.loads(answer)


def _await(process: subprocess.Popen[bytes]) -> Generator[None, None, tuple[bytes, bytes]]:
    for _ in range(round(_MOST_SECONDS / _STEP_SECONDS)):
        with suppress(subprocess.TimeoutExpired):
            return process.communicate(timeout=_STEP_SECONDS)
        # The analyst shares the worker's core. Windows cannot stop a process, so there it runs on.
        if sys.platform != "win32":
            process.send_signal(signal.SIGSTOP)
        yield
        if sys.platform != "win32":
            process.send_signal(signal.SIGCONT)
    raise AnalystFailed(f"The analyst had not finished after {_MOST_SECONDS} seconds.")


def _check(replay: Replay, analysis: Analysis) -> None:
    """An analysis is kept for ever, so an analysis that no page could draw counts as a failure."""
    if len(analysis.positions) != len(replay.actions):
        raise ValueError(
            f"The analyst judged {len(analysis.positions)} positions for {len(replay.actions)} actions."
        )
    states = replay.states()
    for mistake in analysis.mistakes:
        index = mistake.index
        if (mistake.seat, mistake.played) != (states[index].player, replay.actions[index]):
            raise ValueError(f"The mistake at index {index} names another seat or action than the game's.")
        replace(replay, setup=str(states[index]), actions=(mistake.better, *mistake.line)).states()


def _answer(question: Any) -> object:
    if "action" in question:
        analysis = Analysis.from_json(question["analysis"])
        made = next(made for made in analysis.mistakes if made.index == question["index"])
        return judge_instead(Report.from_json(question["report"]), analysis, made, question["action"])
    replay = Replay.from_json(question["replay"])
    analysis = analyse(replay)
    _check(replay, analysis)
    return analysis.as_json()


def _main() -> None:
    question = json.loads(sys.stdin.buffer.read())
    try:
        with redirect_stdout(sys.stderr):
            answer = _answer(question)
        print(json.dumps(answer, allow_nan=False))
    except Exception as error:
        sys.exit(with_place(error))


if __name__ == "__main__":
    _main()
