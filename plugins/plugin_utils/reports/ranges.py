"""Host names folded into ranges, as schedulers write them: gpu[001-064,070]."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable

_NUMBERED = re.compile(r"(.*?)([0-9]{1,9})([^0-9]*)", re.DOTALL)


def fold(hosts: Iterable[str], width: int | None = None) -> str:
    """Fold names over their last number. Beyond `width`, the rest is only counted."""
    names = set(hosts)
    numbered: dict[tuple[str, str], list[str]] = defaultdict(list)
    for name in names:
        # The domain can have digits too, so the number is sought in the first label, unless this is an address.
        label, dot, domain = (name, "", "") if name[:1].isdigit() else name.partition(".")
        match = _NUMBERED.fullmatch(label)
        prefix, digits, suffix = match.groups() if match else (label, "", "")
        numbered[prefix, suffix + dot + domain].append(digits)
    parts: list[str] = []
    shown = 0
    for (prefix, suffix), all_digits in sorted(numbered.items()):
        runs: list[str] = []
        for run in _runs(all_digits):
            if width and shown and len(", ".join(parts) + prefix + suffix) + sum(len(one) + 1 for one in runs) > width:
                break
            runs.append(run[0] if len(run) == 1 else f"{run[0]}-{run[-1]}")
            shown += len(run)
        parts += _spell(prefix, runs, suffix)
    return ", ".join(parts) + (f" and {len(names) - shown} more" if shown < len(names) else "")


def _runs(all_digits: list[str]) -> list[list[str]]:
    runs: list[list[str]] = []
    for digits in sorted(all_digits, key=lambda digits: (len(digits), digits)):
        last = runs[-1][-1] if runs else ""
        if last and digits == str(int(last) + 1).zfill(len(runs[-1][0])):
            runs[-1].append(digits)
        else:
            runs.append([digits])
    return runs


def _spell(prefix: str, runs: list[str], suffix: str) -> list[str]:
    bare = [prefix + suffix] if "" in runs else []
    runs = [run for run in runs if run]
    if len(runs) == 1 and "-" not in runs[0]:
        return [*bare, prefix + runs[0] + suffix]
    return bare + ([f"{prefix}[{','.join(runs)}]{suffix}"] if runs else [])
