"""The summary in the terminal: totals, folded findings with their remedies, the plan, and what came of it."""

from __future__ import annotations

import textwrap
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, TypeVar

from ..model.changes import ORDERS
from ..model.step_text import format_step
from ..parsing.ranges import fold
from ..parsing.text import printable, shortened
from . import folding, news
from .folding import Fold, label, where
from .view import DROPPED, View

if TYPE_CHECKING:
    from ..model.report import Download, FindingEntry, HostEntry, SkippedImage, Step
    from .answer_text import Text
    from .consequences import Item

# A line and its tone: error, warning, good, change, title or none.
Line = tuple[str, str]
Entry = TypeVar("Entry")
_WIDTH = 110
_MOST_OF_A_KIND = 4
_MOST_ENTRIES = 12
_LONGEST_TEXT = 1000


def lines(view: View, location: str, verdict: str | None = None) -> list[Line]:
    """`verdict` replaces the view's own."""
    report, folds = view.report, view.findings
    body = [
        ("", ""),
        (f"rdma.fabric: {view.totals}", "title"),
        *_wrapped(view.knowledge, "warning" if view.knowledge_is_stale else "", indent=0),
        *_dropped(view.dropped),
        *_wrapped(view.older_hosts, indent=0),
        *_wrapped("" if report["mode"] == "rollback" else _without_policy(view.hosts), indent=0),
        *(line for sentence in view.unjudged[:_MOST_OF_A_KIND] for line in _wrapped(sentence, indent=0)),
        *_findings([one for one in folds if label(one.first) not in ("info", "waived")]),
        *_section("Info", _asides(one for one in folds if label(one.first) == "info"), _entry),
        *_section("Waived", _asides(one for one in folds if label(one.first) == "waived"), _entry),
        *_bandwidth(view.hosts),
        *(line for title, steps in view.steps.items() for line in _section(title, steps, _step)),
        *(line for title, items in view.brief_consequences.items() for line in _section(title, items, _consequence)),
        *_section("Images to download", report["downloads"], _download),
        *_section("Images that could not be read", report["skipped_images"], _skipped),
        *_section("Rollout", folding.outcomes(view.hosts), _outcome),
        *_section("Campaign", campaign_lines(view), _entry),
        *(line for one in view.costs for line in _section(one.title, [(text, "") for text in one.sentences], _entry)),
        *_section(news.title(report), list(news.sentences(report)), _entry),
        *(line for answer in view.answers for line in _answer(answer)),
        *_section("Next", _next_steps(view), _entry),
        ("", ""),
        (view.totals, "title"),
        *_wrapped(_with_warnings(view.hosts), "warning", indent=0),
        (verdict or view.verdict, "error" if report["offenders"] else "good"),
        *_wrapped(view.alarm, "error", indent=0),
        *([(f"Run: {report['run']}", "")] if "run" in report else []),
        (f"Report: {location}", ""),
    ]
    return [(printable(text), tone) for text, tone in body]


def failure(host: HostEntry, mode: str) -> str:
    """Say in one line why a host fails."""
    if host["outcome"] and host["outcome"]["state"] == "failed":
        return printable(f"failed: {host['outcome']['reason']}")
    if mode == "rollback":
        if step := next((step for step in host["plan"] if step["blocked"]), None):
            return printable(f"not taken back: {format_step(step)}. {step['blocked']}")
        if host["outcome"] and host["outcome"]["state"] in ("deferred", "not-begun"):
            return printable(f"not taken back: {host['outcome']['reason']}")
    # Beside an error, a warning would read as a reason for the status.
    counting = ("error", "unknown") if {"error", "unknown"} & set(map(label, host["findings"])) else ("warning",)
    rules = (found["rule"] for found in host["findings"] if label(found) in counting)
    return f"{host['status']}: {', '.join(dict.fromkeys(rules))}"


def about_step(step: Step) -> str:
    image = step.get("image") and f"Image: {step['image']}."
    # The step itself says what it needs. As an order, that would have somebody reset a card that is in use.
    note = (step["note"] or "").replace(ORDERS.get(step["activation"], ""), "").strip()
    return step["blocked"] or " ".join(filter(None, (image, note)))


def _without_policy(hosts: Mapping[str, HostEntry]) -> str:
    """A group_vars file in the wrong place would otherwise pass for a compliant fleet. Older reports do not tell."""
    with_cards = [name for name, host in hosts.items() if host["facts"] and host["facts"]["adapters"]]
    names = [name for name in with_cards if not hosts[name].get("has_policy", True)]
    which = "any host" if names == with_cards else fold(names, 30)
    return f"No fabric_* policy is set for {which}, so only the built-in rules were applied." if names else ""


def _with_warnings(hosts: Mapping[str, HostEntry]) -> str:
    """A slow host is compliant too, so the totals alone would read as all is well."""
    names = [
        name
        for name, host in hosts.items()
        if host["status"] == "compliant" and "warning" in map(label, host["findings"])
    ]
    return f"Compliant, but with warnings: {fold(names, 60)}." if names else ""


def _bandwidth(hosts: Mapping[str, HostEntry]) -> Iterator[Line]:
    if any("traffic" in host for host in hosts.values()):
        from . import bandwidth

        yield from bandwidth.lines(hosts)


def _dropped(names: Sequence[str]) -> Iterator[Line]:
    if names:
        yield f"Warning: {DROPPED}:", "warning"
        yield from _wrapped(f"{', '.join(names)}.", "warning", indent=2, longest=10 * _LONGEST_TEXT)
        yield "  Each of its files replaces the built-in one whole. Copy that file, and add to the copy.", "warning"


def _wrapped(
    text: str, tone: str = "", indent: int = 4, hanging: int = 0, longest: int = _LONGEST_TEXT
) -> Iterator[Line]:
    text = printable(shortened(text, longest))
    wrapper = textwrap.TextWrapper(_WIDTH, break_long_words=False, break_on_hyphens=False)
    wrapper.initial_indent, wrapper.subsequent_indent = " " * indent, " " * (indent + hanging)
    return ((line, tone) for line in wrapper.wrap(text))


def _section(title: str, entries: Sequence[Entry], render: Callable[[Entry], Iterable[Line]]) -> Iterator[Line]:
    if entries:
        yield from (("", ""), (title, "title"))
    for entry in entries[:_MOST_ENTRIES]:
        yield from render(entry)
    if len(entries) > _MOST_ENTRIES:
        yield f"  and {len(entries) - _MOST_ENTRIES:,} more, which the report lists", ""


def _entry(line: Line) -> Iterator[Line]:
    return _wrapped(*line, indent=2, hanging=4)


def _findings(folds: list[Fold[FindingEntry]]) -> Iterator[Line]:
    shown: Counter[str] = Counter()
    overflow: dict[str, list[Fold[FindingEntry]]] = defaultdict(list)
    for one in folds:
        shown[one.first["rule"]] += 1
        if shown[one.first["rule"]] > _MOST_OF_A_KIND:
            overflow[one.first["rule"]].append(one)
        else:
            yield from _finding(one)
    for rule, rest in overflow.items():
        hosts = fold((host for one in rest for host in one.places), 60)
        yield from (("", ""), (f"{len(rest):,} more of {rule}, on {hosts}", rest[0].first["severity"]))


def _finding(one: Fold[FindingEntry]) -> Iterator[Line]:
    found = one.first
    subject = " ".join(filter(None, (label(found).upper(), found["rule"], found["advisory"])))
    yield "", ""
    yield f"{subject} on {where(one.places)}", found["severity"]
    yield from _wrapped(found["message"])
    if len(one.items) > 1:
        yield from _wrapped(f"Also: {folding.advisories(one.items[1:], label(found))}.")
    (host, devices), *_others = one.places.items()
    is_alone = len(one.places) == len(devices) == 1
    if found["actual"] and found["actual"] not in found["message"] and (found["unknown"] or is_alone):
        seen = shortened(found["actual"], 200)
        yield from _wrapped(f"Seen{f' on {host}' if len(one.places) > 1 else ''}: {seen}")
    yield from _wrapped(f"Remedy: {found['remedy']}")


def _asides(folds: Iterable[Fold[FindingEntry]]) -> list[Line]:
    hosts: dict[str, set[str]] = defaultdict(set)
    for one in folds:
        found = one.first
        advisories = ", ".join(item["advisory"] for item in one.items if item["advisory"] and item["waived"])
        # Of a slip in the policy, only the message says which entry has it.
        detail = found["waiver"] or (found["message"] if found["rule"].startswith(("waiver-", "policy-")) else "")
        hosts[" ".join(filter(None, (found["rule"], advisories, detail and f"({detail})")))].update(one.places)
    return [(f"{subject} on {fold(names, 60)}", "") for subject, names in hosts.items()]


def _step(one: Fold[Step]) -> Iterator[Line]:
    step = one.first
    text = f"{'BLOCKED ' if step['blocked'] else ''}{format_step(step, one.done)} on {where(one.places)}"
    yield from _entry((text, "warning" if step["blocked"] else "change"))
    yield from _wrapped(about_step(step), indent=6)


def _consequence(item: Item) -> Iterator[Line]:
    subject = f"{(item.word or '').upper()} {item.subject}".strip()
    yield from _entry((": ".join(filter(None, (subject, item.where))), item.tone))
    yield from _wrapped(item.text or "", indent=6)


def _download(wanted: Download) -> Iterator[Line]:
    from . import downloads

    yield from _entry((f"{downloads.title(wanted)}, for {fold(wanted['hosts'], 50)}", ""))
    yield from _wrapped(downloads.about(wanted), indent=6)


def _answer(answer: Text) -> Iterator[Line]:
    yield from (("", ""), (answer.title, "title"), *_wrapped(answer.lead, indent=2))
    for group in answer.groups[:_MOST_ENTRIES]:
        yield from _entry((f"{group.state}: {group.where}", group.tone))
        yield from _wrapped(group.text, indent=6)
    if len(answer.groups) > _MOST_ENTRIES:
        yield f"  and {len(answer.groups) - _MOST_ENTRIES:,} more, which the report lists", ""


def _skipped(image: SkippedImage) -> Iterator[Line]:
    return _entry((f"{image['origin']}: {image['reason']}", "warning"))


def campaign_lines(view: View) -> list[Line]:
    if not any(host["outcome"] for host in view.hosts.values()):
        return []
    from . import campaign

    return [(sentence, "") for sentence in campaign.sentences(view.hosts)]


def _next_steps(view: View) -> list[Line]:
    has_work = any(host["plan"] or host["outcome"] for host in view.hosts.values())
    if not (has_work or (view.report["offenders"] and view.report["mode"] in ("check", "remediate"))):
        return []
    from . import next_steps

    return [(sentence, "") for sentence in next_steps.sentences(view.report)]


def _outcome(outcome: tuple[str, str | None, list[str]]) -> Iterator[Line]:
    state, reason, names = outcome
    return _entry((f"{state}: {fold(names, 60)}" + (f": {reason}" if reason else ""), folding.outcome_tone(state)))
