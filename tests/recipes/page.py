"""Follows a recipe's Markdown as its reader would.

A `yaml` block that begins with `# FILE` is that file, and one with `# Add to FILE` is appended to it. An `sh` block is
run. It must exit with 0, or as its comment `# exits with N` says. A `text` block is an excerpt of what the last command
printed, in which `...` stands for anything. A block after `<!-- not run: why -->` is left out.
"""

import os
import re
import subprocess

from tests.sim.rootfs import REPOSITORY

FOLDER = REPOSITORY / "docs/recipes"
_BLOCK = re.compile(r"^(<!-- not run: .*?-->\n+)?```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def blocks(recipe):
    found = _BLOCK.findall((FOLDER / f"{recipe}.md").read_text())
    return [(language, text) for left_out, language, text in found if not left_out]


def missing_line(excerpt, output):
    """Return the first line of an excerpt that the output lacks after the lines before it. Wrapping does not count."""
    output, position = " ".join(output.split()), 0
    for line in excerpt.splitlines():
        for part in line.split("..."):
            words = " ".join(part.split())
            position = output.find(words, position)
            if position < 0:
                return line
            position += len(words)
    return None


def run(site, script):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("ANSIBLE_")}
    return subprocess.run(
        ["bash", "-e", "-o", "pipefail", "-c", f". ./activate\n{script}"],
        cwd=site.folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=900,
        check=False,
    )


def follow(site, instead=None):
    """`instead` maps a command to a function that takes its place."""
    output = ""
    for language, text in blocks(site.recipe):
        if language == "yaml":
            adds, name = re.match(r"# (Add to )?(\S+)\n", text).groups()
            site.write(name, ((site.folder / name).read_text() if adds else "") + text)
        elif language == "sh" and (function := (instead or {}).get(text.partition("#")[0].strip())):
            function()
        elif language == "sh":
            done, status = run(site, text), re.search(r"# exits with (\d)", text)
            output = done.stdout
            assert done.returncode == (int(status[1]) if status else 0), f"{text}\n{output}"
        else:
            assert language == "text", f"A block of {language!r} would not be checked."
            line = missing_line(text, output)
            assert line is None, f"The recipe shows\n{line}\nand the command printed\n{output}"
