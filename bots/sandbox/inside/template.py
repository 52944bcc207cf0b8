"""The warm process that seats are forked from. It never sees a seed, a deal or a bot's code."""

import ctypes
import faulthandler
import gc
import os
import resource
import signal
import socket
import sys
import time
import traceback
from functools import partial
from pathlib import Path
from typing import NoReturn

from bots.sandbox import wire
from bots.sandbox.inside import databases, native, runner
from bots.sandbox.inside.handover import shared_survey
from bots.sandbox.inside.libraries import Imports
from bots.sandbox.inside.warm_up import warm_up
from engines.registry import with_place

_PR_SET_PDEATHSIG = 1
_PR_SET_SECCOMP = 22
_PR_SET_NO_NEW_PRIVS = 38
_SECCOMP_MODE_FILTER = 2
_LANDLOCK_RESTRICT_SELF = 446  # The same on every architecture.
_BPF_INSTRUCTION_BYTES = 8
_MOST_OPEN_FILES = 64
_ANSWERS, _REQUESTS, _HANDOVER = 3, 4, 5
_Spans = list[tuple[int, int]]

_libc = ctypes.PyDLL(None, use_errno=True)
# Not os.fork, whose clearing up after threads and reseeding are needless here and a tenth of a seat's start.
_fork = _libc.fork
_prctl = _libc.prctl
_prctl.argtypes = [ctypes.c_int, *[ctypes.c_ulong] * 4]
_syscall = _libc.syscall
_syscall.argtypes = [ctypes.c_long] * 3


class _FilterProgram(ctypes.Structure):
    _fields_ = [("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p)]


def main(imports: Imports, control_descriptor: str, memory_bytes: str) -> None:
    # On the number that a seat's answers will take, so that no seat can keep it.
    control = socket.socket(fileno=os.dup2(int(control_descriptor), _ANSWERS))
    if int(control_descriptor) != _ANSWERS:
        os.close(int(control_descriptor))
    # By the request that starts a seat with it.
    programs = {verb: _receive_filter(control) for verb in (wire.START_PYTHON_ONLY, wire.START_NATIVE)}
    try:
        game = runner.load_game()
        imports.load()
    except Exception as error:
        control.send(with_place(error).encode(errors="replace")[: wire.LONGEST_DETAIL])
        return
    native.map_libraries(imports.standard_path, map(Path, imports.folders))
    databases.open_them_read_only()
    warm_up(game)
    native.make_memory_private()
    native.let_run(writable_code := native.writable_code(), may_run=False)
    native.merge_mappings()
    runner.prepare()
    runner.report_where_on(signal.SIGUSR1, _ANSWERS)
    # These two write from C, so they work within a long call, at the recursion limit and in a crash.
    faulthandler.register(signal.SIGUSR2, _ANSWERS, all_threads=False)
    faulthandler.enable(_ANSWERS, all_threads=False)
    sys.stdout = sys.stderr = open(1, "w", encoding="utf-8", errors="replace", closefd=False)  # noqa: SIM115
    _check(_prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
    # The limit is on address space, so what the interpreter and the libraries have reserved comes on top.
    reserved = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (reserved + int(memory_bytes),) * 2)
    resource.setrlimit(resource.RLIMIT_NOFILE, (_MOST_OPEN_FILES,) * 2)
    # 1 and not 0: only this value also stops a dump that is piped to a crash reporter.
    core_limit = min(1, resource.getrlimit(resource.RLIMIT_CORE)[1] & 0xFFFF)
    resource.setrlimit(resource.RLIMIT_CORE, (core_limit, core_limit))
    gc.collect()
    gc.freeze()  # Or each seat's first collection would copy every page.
    control.send(b"0")
    _serve(control, programs, writable_code)


def _receive_filter(control: socket.socket) -> _FilterProgram:
    instructions = control.recv(65536)
    return _FilterProgram(len(instructions) // _BPF_INSTRUCTION_BYTES, instructions)


def _serve(control: socket.socket, programs: dict[bytes, _FilterProgram], writable_code: _Spans) -> None:
    """Until the referee's end closes, as it does when the worker is killed."""
    own_pid = os.getpid()
    while True:
        request, descriptors, _, _ = socket.recv_fds(control, 64, 5)
        verb, _, pid = request.partition(b" ")
        if verb in programs:
            answer = _fork()
            if answer == 0:
                _become_seat(
                    own_pid, descriptors, programs[verb], writable_code * (verb == wire.START_NATIVE)
                )
            for descriptor in descriptors:
                os.close(descriptor)
        elif verb == b"where":
            os.kill(int(pid), signal.SIGUSR2)
            os.kill(int(pid), signal.SIGUSR1)
            answer = 0
        elif verb in (b"end", b"await"):
            answer = _reap(int(pid), patience=100 if verb == b"await" else 0)
        else:
            os._exit(0)
        control.send(b"%d" % answer)


def _reap(pid: int, patience: int) -> int:
    """A dying seat closes its pipes a moment before it can be reaped, hence the patience."""
    for _ in range(patience):
        reaped, status = os.waitpid(pid, os.WNOHANG)
        if reaped:
            return os.waitstatus_to_exitcode(status)
        time.sleep(0.01)
    os.kill(pid, signal.SIGKILL)
    code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    return wire.STILL_RUNNING if code == -signal.SIGKILL else code


def _become_seat(
    template_pid: int, descriptors: list[int], program: _FilterProgram, own_code: _Spans
) -> NoReturn:
    try:
        requests, answers, prints, ruleset, handover = descriptors
        _check(_prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0))
        if os.getppid() != template_pid:  # It died before the line above took hold.
            os._exit(1)
        _check(_syscall(_LANDLOCK_RESTRICT_SELF, ruleset, 0))
        native.let_run(own_code, may_run=True)  # Numba's callbacks lie there.
        os.dup2(prints, 1)
        os.dup2(prints, 2)
        # Descriptors arrive in rising order from 4 on, so none of these overwrites a later one.
        os.dup2(requests, _REQUESTS)
        os.dup2(answers, _ANSWERS)
        os.dup2(handover, _HANDOVER)
        os.closerange(_HANDOVER + 1, _MOST_OPEN_FILES)
        _check(_prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.addressof(program), 0, 0))
        runner.serve(runner.PipeLine(_REQUESTS, _ANSWERS), partial(shared_survey, _HANDOVER))
    except BaseException:
        traceback.print_exc()
        sys.stderr.flush()
    finally:
        os._exit(1)


def _check(result: int) -> None:
    if result != 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
