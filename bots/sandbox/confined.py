"""Starts seats that the kernel confines. Linux only."""

import os
import select
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from landlockpy import Ruleset

from bots.sandbox import wire
from bots.sandbox.calls import build_filter
from bots.sandbox.files import ruleset_for, shared_rules
from bots.sandbox.log import Log
from bots.sandbox.process import Kit, SandboxError, interpreter_command, interpreter_environment

_CHUNK_BYTES = 65536
# Small enough for Python's own quick allocator.
_ANSWER_BYTES = 448
_KEPT_TEMPLATES = 6
# Each holds two file descriptors in its template, of the 1,024 that a process usually may have.
_KEPT_VERSIONS = 60
_TEMPLATE_PATIENCE_SECONDS = 120


class _Template:
    """The referee's end of the process that forks the seats of one kit."""

    def __init__(self, kit: Kit, memory_bytes: int) -> None:
        self.seats_in_play = 0
        self._kit = kit
        self._rules = shared_rules(kit)
        self._versions: dict[Path, _Version] = {}
        python_only, native = build_filter(native_code=False), build_filter(native_code=True)
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self._process = subprocess.Popen(
                interpreter_command(
                    kit, "bots.sandbox.inside.template", str(theirs.fileno()), str(memory_bytes)
                ),
                env=interpreter_environment(),
                cwd="/",
                stdin=subprocess.DEVNULL,
                # Never used, but Python notes what kind of file it is, and a seat's will be a pipe.
                stdout=subprocess.PIPE,
                pass_fds=[theirs.fileno()],
                # Ctrl-C must reach the referee, and not look like a bot's crash.
                process_group=0,
            )
        self._control.settimeout(_TEMPLATE_PATIENCE_SECONDS)
        with suppress(OSError):  # If it has stopped already, asking says so.
            self._control.send(python_only)
        self.ask(native)

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def version(self, folder: Path) -> "_Version":
        version = self._versions.pop(folder, None) or _Version(ruleset_for(folder, self._rules))
        self._versions[folder] = version
        if len(self._versions) > _KEPT_VERSIONS:
            self._versions.pop(next(iter(self._versions))).close()
        return version

    def ask(self, request: bytes, descriptors: list[int] | None = None) -> int:
        answer = b""
        try:
            socket.send_fds(self._control, [request], descriptors or [])
            return int(answer := self._control.recv(wire.LONGEST_DETAIL))
        except (OSError, ValueError) as error:
            self.close()
            names = " with ".join([self._kit.game, *self._kit.libraries])
            cause = f" It could not load {names}: {wire.text_of(answer)}" if answer else ""
            raise SandboxError(f"The process that starts sandboxes has stopped.{cause}") from error
        except BaseException:
            self.close()  # Its answer would be taken for the next request's.
            raise

    def close(self) -> None:
        self._control.close()
        self._process.kill()  # Its seats die with it.
        self._process.wait()
        if self._process.stdout:
            self._process.stdout.close()
        while self._versions:
            self._versions.popitem()[1].close()


class _Version:
    """What the seats of one folder share: its ruleset, and the file of `inside.handover`."""

    def __init__(self, ruleset: Ruleset) -> None:
        self._ruleset = ruleset
        self._reader: int | None = None

    @contextmanager
    def descriptors(self) -> Iterator[list[int]]:
        if self._reader is not None:
            yield [self._ruleset.fileno(), self._reader]
            return
        with tempfile.TemporaryFile() as writer:
            self._reader = os.open(f"/proc/self/fd/{writer.fileno()}", os.O_RDONLY)
            yield [self._ruleset.fileno(), writer.fileno()]

    def close(self) -> None:
        self._ruleset.close()
        if self._reader is not None:
            os.close(self._reader)


class ConfinedLauncher:
    """For one thread at a time."""

    def __init__(self, memory_bytes: int) -> None:
        self._memory_bytes = memory_bytes
        # The template that was used last comes last.
        self._templates: dict[Kit, _Template] = {}

    def start(self, kit: Kit, folder: Path, log: Log, native_code: bool) -> "ConfinedProcess":
        template = self._templates.pop(kit, None)
        if template and not template.is_alive:
            template.close()
            template = None
        for old in list(self._templates)[: 1 - _KEPT_TEMPLATES]:
            if not self._templates[old].seats_in_play:
                self._templates.pop(old).close()
        self._templates[kit] = template = template or _Template(kit, self._memory_bytes)
        with template.version(folder).descriptors() as shared:
            return ConfinedProcess(template, shared, log, native_code)

    def close(self) -> None:
        while self._templates:
            self._templates.popitem()[1].close()


class ConfinedProcess:
    def __init__(self, template: _Template, shared: list[int], log: Log, native_code: bool) -> None:
        self._template = template
        self._log = log
        their_requests, self._requests = os.pipe()
        self._answers, their_answers = os.pipe()
        self._printed, their_prints = os.pipe()
        theirs = [their_requests, their_answers, their_prints]
        try:
            verb = wire.START_NATIVE if native_code else wire.START_PYTHON_ONLY
            self.pid = template.ask(verb, [*theirs, *shared])
            if self.pid <= 0:
                raise SandboxError("No process could be started for a bot's sandbox.")
        except BaseException:
            self._close_pipes()
            raise
        finally:
            for descriptor in theirs:
                os.close(descriptor)
        template.seats_in_play += 1
        os.set_blocking(self._requests, False)
        # What clock_getcpuclockid(3) returns, which Python does not offer.
        self._cpu_clock = (~self.pid << 3) | 2
        self._closed_its_end = False
        self._poll = select.poll()
        # Answers first: whatever was printed before an answer is then seen in the same poll.
        self._poll.register(self._answers, select.POLLIN)
        self._poll.register(self._printed, select.POLLIN)

    def send(self, request: bytes) -> bool:
        try:
            return os.write(self._requests, request) == len(request)
        except (BlockingIOError, BrokenPipeError):
            return False

    def receive(self, timeout_seconds: float) -> bytes | None:
        answer = None
        for descriptor, _ in self._poll.poll(timeout_seconds * 1000):
            if descriptor == self._answers:
                answer = os.read(descriptor, _ANSWER_BYTES)
                self._closed_its_end = not answer
            elif data := os.read(descriptor, _CHUNK_BYTES):
                self._log.write(data)
            else:
                self._poll.unregister(descriptor)
        return answer

    def cpu_seconds(self) -> float:
        try:
            return time.clock_gettime(self._cpu_clock)
        except OSError as error:
            raise SandboxError("A bot's sandbox disappeared during a game.") from error

    def is_asleep(self) -> bool:
        # Waiting for a core shows as R, for the disk as D, and being frozen as T: none is the bot's doing.
        try:
            state = Path(f"/proc/{self.pid}/stat").read_bytes().rpartition(b") ")[2][:1]
        except OSError as error:
            raise SandboxError("The state of a bot's sandbox cannot be read from /proc.") from error
        # Nor is waiting for the referee to read what it has written.
        return state in b"SZ" and not self._poll.poll(0)

    def ask_where(self) -> None:
        self._template.ask(b"where %d" % self.pid)

    def end(self) -> int | None:
        self._template.seats_in_play -= 1
        try:
            code = self._template.ask(b"%b %d" % (b"await" if self._closed_its_end else b"end", self.pid))
            os.set_blocking(self._printed, False)
            self._log.write(os.read(self._printed, _CHUNK_BYTES))
        finally:
            self._close_pipes()
        return None if code == wire.STILL_RUNNING else code

    def _close_pipes(self) -> None:
        for descriptor in (self._requests, self._answers, self._printed):
            os.close(descriptor)
