"""Run a command with bounds on its time and output, whatever it does."""

import contextlib
import os
import selectors
import shutil
import signal
import subprocess
import time
from typing import Dict, Optional, Sequence, Tuple

from .errors import Unreadable
from .machine import Output

OUTPUT_LIMIT = 16 * 1024 * 1024
_SYSTEM_FOLDERS = ("/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin")
_GRACE_SECONDS = 1.0


class _Flood(Exception):
    """A command has printed more than OUTPUT_LIMIT."""


def environment() -> Dict[str, str]:
    """Return the C locale, Slurm's times without a zone, and a PATH with what a non-login shell leaves out."""
    folders = [folder for folder in os.environ.get("PATH", "").split(":") if folder]
    folders += [folder for folder in _SYSTEM_FOLDERS if folder not in folders]
    return dict(os.environ, PATH=":".join(folders), LC_ALL="C", LANG="C", LANGUAGE="C", SLURM_TIME_FORMAT="%s")


def find_program(name: str) -> Optional[str]:
    return shutil.which(name, path=environment()["PATH"])


def run(
    argv: Sequence[str], time_limit: float, keep_end: bool = True, variables: Optional[Dict[str, str]] = None
) -> Output:
    """Run argv. Of output beyond OUTPUT_LIMIT the end is kept, or else the command is stopped."""
    program = argv[0]
    try:
        # Not a context manager: that waits forever for a process in uninterruptible sleep.
        child = subprocess.Popen(
            list(argv),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env={**environment(), **(variables or {})},
            start_new_session=True,
        )
    except FileNotFoundError:
        raise Unreadable(Unreadable.MISSING, f"{program} is not installed") from None
    except OSError as error:
        kind = Unreadable.DENIED if isinstance(error, PermissionError) else Unreadable.FAILED
        raise Unreadable(kind, f"{program} cannot be started: {error.strerror}") from None
    try:
        stdout, stderr, truncated = _collect(child, time.monotonic() + time_limit, keep_end)
    except subprocess.TimeoutExpired:
        _stop(child)
        raise Unreadable(Unreadable.TIMED_OUT, f"{program} gave no answer in {time_limit:g} s") from None
    except _Flood:
        _stop(child)
        raise Unreadable(Unreadable.FAILED, f"{program} printed more than {OUTPUT_LIMIT >> 20} MiB") from None
    finally:
        for pipe in filter(None, (child.stdout, child.stderr)):
            pipe.close()
    return Output(program, child.returncode, stdout, stderr, truncated)


def _collect(child: "subprocess.Popen[bytes]", deadline: float, keep_end: bool) -> Tuple[str, str, bool]:
    stdout, stderr = bytearray(), bytearray()
    truncated = False
    with selectors.PollSelector() as selector:
        for pipe, buffer in ((child.stdout, stdout), (child.stderr, stderr)):
            if pipe:
                selector.register(pipe, selectors.EVENT_READ, buffer)
        while selector.get_map():
            remaining = deadline - time.monotonic()
            if remaining <= 0:
                raise subprocess.TimeoutExpired(child.args, 0)
            ready = selector.select(min(remaining, 0.5))
            if not ready and child.poll() is not None and not selector.select(0):
                break  # a daemon that the command left behind holds the pipes
            for key, _events in ready:
                chunk = os.read(key.fd, 1 << 16)
                if not chunk:
                    selector.unregister(key.fileobj)
                key.data.extend(chunk)
                if len(key.data) > OUTPUT_LIMIT:
                    if not keep_end:
                        raise _Flood
                    del key.data[:-OUTPUT_LIMIT]
                    truncated = True
    child.wait(max(deadline - time.monotonic(), 0.1))
    return stdout.decode("utf-8", "replace"), stderr.decode("utf-8", "replace"), truncated


def _stop(child: "subprocess.Popen[bytes]") -> None:
    # SIGTERM first: it lets a flash tool release the card's flash semaphore.
    for signal_number in (signal.SIGTERM, signal.SIGKILL):
        with contextlib.suppress(OSError):
            os.killpg(child.pid, signal_number)
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.wait(_GRACE_SECONDS)
