"""report.xml: JUnit, with a test case per host."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from html import escape
from typing import TYPE_CHECKING

from ..model.context import has_hardware
from ..parsing.text import printable
from .document import outcome_state
from .folding import label
from .summary import failure
from .view import View

if TYPE_CHECKING:
    from ..model.report import HostEntry

_RESULTS = {"noncompliant": "failure", "unknown": "error", "unreachable": "error", "not_applicable": "skipped"}


def render(view: View) -> str:
    offenders = set(view.report["offenders"])
    results = {name: _result(host, name in offenders) for name, host in view.hosts.items()}
    count = Counter(results.values())
    counts = f'name="rdma.fabric" tests="{len(results)}" failures="{count["failure"]}" errors="{count["error"]}"'
    stamp = _text(view.report["generated"].removesuffix("Z"))
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        f"<testsuites {counts}>",
        f' <testsuite {counts} skipped="{count["skipped"]}" time="0" timestamp="{stamp}">',
        *(_test_case(name, host, results[name], view.report["mode"]) for name, host in view.hosts.items()),
        " </testsuite>",
        "</testsuites>\n",
    ]
    return "\n".join(lines)


@lru_cache(maxsize=4096)
def _text(text: str) -> str:
    return escape(printable(text))


def _result(host: HostEntry, offends: bool) -> str | None:
    """Follow the status even where fabric_fail_on lets the run pass: a pipeline then learns of it from here."""
    if outcome_state(host) == "failed":
        return "error"
    result = _RESULTS.get(host["status"])
    return "failure" if offends and result in (None, "skipped") else result


def _test_case(name: str, host: HostEntry, result: str | None, mode: str) -> str:
    details = "\n".join(map(_text, _details(host)))
    if result in ("failure", "error"):
        message = _text(failure(host, mode))
        body = f'<{result} type="{_text(host["status"])}" message="{message}">{details}</{result}>'
    else:
        why = "its cards are not judged" if host["facts"] and has_hardware(host["facts"]) else "no RDMA hardware"
        body = f'<skipped message="{why}"/>' if result else ""
        body += f"<system-out>{details}</system-out>" if details else ""
    return f'  <testcase classname="rdma.fabric" name="{_text(name)}" time="0">{body}</testcase>'


def _details(host: HostEntry) -> Iterator[str]:
    devices: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for found in host["findings"]:
        seen = found["actual"] if found["actual"] and found["actual"] not in found["message"] else ""
        alike = devices[label(found).upper(), found["rule"], found["message"], seen, found["remedy"]]
        alike += [found["device"]] if found["device"] else []
    for (kind, rule, message, seen, remedy), alike in devices.items():
        yield f"{kind} {rule}" + (f" on {', '.join(alike)}" if alike else "")
        yield f"  {message}"
        if seen:
            yield f"  Seen: {seen}"
        yield f"  Remedy: {remedy}"
