"""Running the programs that the lab is made of."""

import os
import shlex
import subprocess


class LabError(Exception):
    """A failure whose message is all that the user needs."""


def run(*command, stdin="", cwd=None):
    """Gives a command's standard output; the rest is shown only if it fails."""
    words = [str(word) for word in command]
    environment = dict(os.environ, DEBIAN_FRONTEND="noninteractive", LC_ALL="C.UTF-8")
    try:
        result = subprocess.run(
            words, input=stdin, cwd=cwd, env=environment, capture_output=True, text=True, errors="replace", check=False
        )
    except FileNotFoundError as error:
        raise LabError(f"{words[0]} is missing; run `python3 -m tests.lab prepare` as root on Debian") from error
    if result.returncode:
        raise LabError(f"`{shlex.join(words)}` exited with {result.returncode}:\n{result.stdout}{result.stderr}")
    return result.stdout


def require_root(purpose):
    if os.geteuid() != 0:
        raise LabError(f"{purpose} needs root")
