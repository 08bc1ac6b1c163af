"""dpkg-query."""

from typing import List

from ..machine import Machine


def installed(machine: Machine, pattern: str) -> List[str]:
    """Name the installed packages that match a wildcard."""
    output = machine.run("dpkg-query", pattern, ["dpkg-query", "-W", "-f", "${db:Status-Abbrev} ${Package}\n", pattern])
    if output.status == 1:  # nothing matches
        return []
    rows = (line.split() for line in output.checked().stdout.splitlines())
    return [row[-1] for row in rows if row and row[0][1:2] == "i"]
