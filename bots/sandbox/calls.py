"""The system calls that a seat may make. Every other one fails with EPERM."""

import errno
import mmap
import os
import tempfile
import termios
from contextlib import suppress
from fcntl import F_DUPFD_CLOEXEC, F_GETFD, F_GETFL, F_SETFD

from bots.sandbox.process import SandboxError

_ALWAYS = {
    "use the descriptors that it has": "read readv pread64 write writev lseek close dup dup2 dup3",
    "look at files": "stat lstat fstat newfstatat statx access faccessat faccessat2",
    "move about its folder": "getdents64 getcwd chdir",
    "learn its own mask for new files, as dbm does": "umask",
    "manage its own memory": "brk munmap mremap",
    "handle signals": "rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall",
    "set its own timers": "alarm setitimer getitimer",
    "sleep, within its allowance": "nanosleep pause select pselect6 poll ppoll sched_yield",
    "tell the time": "gettimeofday time times getrusage",
    "learn what libraries ask for": "getpid getppid gettid getuid geteuid getgid getegid uname sysinfo",
    "draw entropy": "getrandom",
    "end": "exit exit_group",
}

_OPENING = os.O_ACCMODE | os.O_PATH | (os.O_TMPFILE & ~os.O_DIRECTORY)
_CHANGING = os.O_CREAT | os.O_TRUNC | os.O_APPEND
_MADV_FREE = 8  # A Python that was built with old headers has no name for it.
_MAP_KIND = 0xF
_MAP_PINNED = 0x2000 | 0x40000  # MAP_LOCKED and MAP_HUGETLB
_FUTEX_PRIVATE = 128
_BINARY_TREE = 2
_LAST_OWN_CLOCK = 7  # Higher numbers include the CPU clocks of other processes.


def build_filter(native_code: bool) -> bytes:
    """The BPF program, built by libseccomp for this machine's architecture."""
    try:
        import pyseccomp as seccomp
    except (RuntimeError, OSError, ImportError) as error:
        raise SandboxError(f"libseccomp is missing ({error}). Install it: apt install libseccomp2") from None

    def equals(index: int, value: int) -> object:
        return seccomp.Arg(index, seccomp.EQ, value)

    def masked(index: int, mask: int, value: int) -> object:
        return seccomp.Arg(index, seccomp.MASKED_EQ, mask, value)

    rules: list[tuple[object, ...]] = [(call,) for calls in _ALWAYS.values() for call in calls.split()]
    no_code = 0 if native_code else mmap.PROT_EXEC
    rules += [
        # Landlock decides which files, and gives only /dev/null for writing. Before ABI 3 it would let a
        # file that is opened to be read be truncated.
        *(
            (call, masked(flags, _OPENING | (_CHANGING if mode == os.O_RDONLY else 0), mode))
            for call, flags in (("open", 1), ("openat", 2))
            for mode in (os.O_RDONLY, os.O_WRONLY, os.O_RDWR)
        ),
        # Shared anonymous memory can stay allocated after it is unmapped, past the memory limit.
        ("mmap", masked(2, no_code, 0), masked(3, _MAP_KIND | _MAP_PINNED, mmap.MAP_PRIVATE)),
        (
            "mmap",
            masked(2, no_code, 0),
            masked(3, _MAP_KIND | _MAP_PINNED | mmap.MAP_ANONYMOUS, mmap.MAP_SHARED),
        ),
        ("mprotect", masked(2, no_code, 0)),
        *(("madvise", equals(2, advice)) for advice in (mmap.MADV_DONTNEED, _MADV_FREE)),
        # Locks, owners and shared futexes would all reach another process.
        *(("fcntl", equals(1, command)) for command in (F_GETFD, F_SETFD, F_GETFL, F_DUPFD_CLOEXEC)),
        ("ioctl", equals(1, termios.FIOCLEX)),
        ("futex", masked(1, _FUTEX_PRIVATE, _FUTEX_PRIVATE)),
        *(
            (call, seccomp.Arg(0, seccomp.LE, _LAST_OWN_CLOCK))
            for call in ("clock_gettime", "clock_getres", "clock_nanosleep")
        ),
        # It may read its own limits and cores.
        ("prlimit64", equals(0, 0), equals(2, 0)),
        ("sched_getaffinity", equals(0, 0)),
    ]
    program = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
    with suppress(Exception):  # A tree is quicker to install than a list, but takes libseccomp 2.5.
        program.set_attr(seccomp.Attr.CTL_OPTIMIZE, _BINARY_TREE)
    for call, *conditions in rules:
        # An older libseccomp does not know the newest calls, and neither does the libc beside it.
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, call) != -1:
            program.add_rule(seccomp.ALLOW, call, *conditions)
    # With an error of its own, so that the bot's author can be told why.
    for call in () if native_code else ("mmap", "mprotect"):
        program.add_rule(seccomp.ERRNO(errno.ENOEXEC), call, masked(2, mmap.PROT_EXEC, mmap.PROT_EXEC))
    with tempfile.TemporaryFile() as file:
        program.export_bpf(file)
        file.seek(0)
        return file.read()
