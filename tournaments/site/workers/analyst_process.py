"""An analyst runs in a process of its own, which reads a replay and writes the analysis, both as JSON.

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

from bots.analysts import Analysis
from engines.registry import with_place
from tournaments.play.analysis import analyse
from tournaments.play.replays import Replay

_STEP_SECONDS = 0.1
# This limit only ends an analyst that hangs. The time between steps does not count.
_MOST_SECONDS = 900
_ERROR_BYTES = 2000


class AnalystFailed(Exception):
    pass


def analyse_apart(replay: Replay) -> Generator[None, None, Analysis]:
    """The analyst runs only during a step. Closing the generator kills it."""
    with tempfile.TemporaryFile() as question:
        question.write(replay.pack())
        question.seek(0)
        command = [sys.executable, "-P", "-m", __name__]
        process = subprocess.Popen(command, stdin=question, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    with process:
        try:
            answer, errors = yield from _await(process)
        finally:
            process.kill()
    if process.returncode:
        yield  # If one signal stopped both the analyst and the worker, the worker hands the job back here.
        last_words = errors[-_ERROR_BYTES:].decode(errors="replace").replace("\0", "").strip()
        raise AnalystFailed(last_words or f"Its process ended with status {process.returncode}.")
    return Analysis.from_json(json.loads(answer))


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
    raise AnalystFailed(f"It had not finished after {_MOST_SECONDS} seconds.")


def _check(replay: Replay, analysis: Analysis) -> None:
    """An analysis is kept for ever, so an analysis that no page could draw counts as a failure."""
    if len(analysis.positions) != len(replay.actions):
        raise ValueError(f"It judged {len(analysis.positions)} positions for {len(replay.actions)} actions.")
    states = replay.states()
    for mistake in analysis.mistakes:
        index = mistake.index
        if (mistake.seat, mistake.played) != (states[index].player, replay.actions[index]):
            raise ValueError(f"Its mistake at index {index} names another seat or action than the game's.")
        replace(replay, setup=str(states[index]), actions=(mistake.better, *mistake.line)).states()


def _main() -> None:
    replay = Replay.unpack(sys.stdin.buffer.read())
    try:
        with redirect_stdout(sys.stderr):
            analysis = analyse(replay)
        _check(replay, analysis)
        print(json.dumps(analysis.as_json(), allow_nan=False))
    except Exception as error:
        sys.exit(with_place(error))


if __name__ == "__main__":
    _main()
