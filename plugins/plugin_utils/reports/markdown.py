"""report.md: short enough for a ticket or a merge request, whatever the size of the fleet."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from ..model.step_text import format_step
from ..parsing.ranges import fold
from ..parsing.text import counted, printable, shortened
from . import folding, news
from .folding import Fold, label, where
from .summary import about_step
from .view import DROPPED, View

if TYPE_CHECKING:
    from ..model.report import Download, FindingEntry, Step
    from .consequences import Item

# Characters to a section. There are at most eleven, with seven of consequences, and GitHub takes 65,536 in a comment.
_SECTION_SIZE, _FINDINGS_SIZE, _CONSEQUENCES_SIZE, _LONGEST_TEXT = 3_000, 20_000, 1_500, 500
_COST_SIZE = 1_000  # for each of three further sections
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "`": "&#96;"})
_MARKUP = re.compile(r"[\\*\[\]{}|~$]|(?<![^\W_])_|_(?![^\W_])")
# What a forge makes a link, a mention or an emoji of, even when it is escaped. Only code is left alone.
_LINKED = re.compile(r"((?:[a-z]*://[\w./%+-]*|www\.|@[\w./-]*|[#!][0-9]+|:[a-z][\w+-]*:(?![0-9]))+)", re.IGNORECASE)


def render(view: View) -> str:
    report = view.report
    lines = [
        f"# RDMA fabric, {view.totals}",
        "",
        f"**{_text(view.verdict)}**",
        *(["", f"**{_text(view.alarm)}**"] if view.alarm else []),
        "",
        _text(f"As of {report['generated']}{view.of_run}. {view.knowledge}"),
        *(["", _text(view.older_hosts)] if view.older_hosts else []),
        *_section("Cards that were not judged", map(_text, view.unjudged), _COST_SIZE),
        *_section(_text(f"Warning: {DROPPED}"), map(_text, view.dropped)),
        *_answers(view),
        *_section("Findings", (_finding(one) for one in view.findings if _counts(one)), _FINDINGS_SIZE),
        *_section("Info and waived", (_aside(one) for one in view.findings if not _counts(one))),
        *_section(_text(news.title(report)), (_text(text) for text, _tone in news.sentences(report))),
    ]
    for title, folds in view.steps.items():
        lines += _section(title, map(_step, folds))
    for title, items in view.consequences.items():
        lines += _section(title, map(_consequence, items), _CONSEQUENCES_SIZE)
    lines += _section("Rollout", (_outcome(*one) for one in folding.outcomes(view.hosts)))
    for account in view.costs:
        lines += _section(account.title, map(_text, account.sentences), _COST_SIZE)
    lines += _section("Images to download", map(_download, report["downloads"]))
    lines += _section("Firmware", _spread(view))
    return "\n".join(lines) + "\n"


def _text(text: str) -> str:
    parts = _LINKED.split(shortened(printable(text), _LONGEST_TEXT))
    return "".join(
        f"`{part}`" if index % 2 else _MARKUP.sub(r"\\\g<0>", part).translate(_ENTITIES)
        for index, part in enumerate(parts)
    )


def _section(title: str, entries: Iterable[str], room: int = _SECTION_SIZE) -> list[str]:
    lines, rest = [], iter(entries)
    for entry in rest:
        lines.append(f"- {entry}")
        room -= len(lines[-1])
        if room < 0 and (left := sum(1 for _entry in rest)):
            lines.append(f"- And {left:,} more, which report.html lists.")
    return ["", f"## {title}", "", *lines] if lines else []


def _counts(one: Fold[FindingEntry]) -> bool:
    return label(one.first) not in ("info", "waived")


def _heading(one: Fold[FindingEntry]) -> str:
    advisories = folding.advisories(one.items, label(one.first))
    subject = " ".join(filter(None, (one.first["rule"], advisories)))
    return f"**{label(one.first).capitalize()}** {_text(subject)} on {_text(where(one.places))}"


def _finding(one: Fold[FindingEntry]) -> str:
    found = one.first
    lines = [_heading(one), f"Found: {_text(found['message'])}", f"Remedy: {_text(found['remedy'])}"]
    if found["source"] and found["source"].startswith("https://"):
        name = f"Source of {found['advisory']}" if len(one.items) > 1 else "Source"
        lines.append(f"{_text(name)}: {_text(found['source'])}")
    return "\n  - ".join(lines)


def _aside(one: Fold[FindingEntry]) -> str:
    return f"{_heading(one)}: {_text(one.first['waiver'] or one.first['message'])}"


def _step(one: Fold[Step]) -> str:
    step, about = one.first, about_step(one.first)
    text = _text(f"{format_step(step, one.done)} on {where(one.places)}") + (f". {_text(about)}" if about else "")
    return f"**Blocked** {text}" if step["blocked"] else text


def _consequence(item: Item) -> str:
    text = _text(": ".join(filter(None, (item.subject, item.where)))) + (f". {_text(item.text)}" if item.text else "")
    return f"**{item.word.capitalize()}** {text}" if item.word else text


def _outcome(state: str, reason: str | None, hosts: list[str]) -> str:
    return f"**{state}** {_text(fold(hosts, 60))}" + (f": {_text(reason)}" if reason else "")


def _download(wanted: Download) -> str:
    from . import downloads

    return _text(f"{downloads.title(wanted)}, for {fold(wanted['hosts'], 60)}. {downloads.about(wanted)}")


def _answers(view: View) -> Iterator[str]:
    for answer in view.answers:
        groups = (f"**{one.state}** {_text(one.where)}. {_text(one.text)}" for one in answer.groups)
        yield from _section(_text(answer.title), [_text(answer.lead), *groups], _SECTION_SIZE // len(view.answers))


def _spread(view: View) -> Iterator[str]:
    psids = {card.psid for cards in view.cards.values() for card in cards}
    for (board, model), versions in view.spread.items():
        parts = (
            f"{name or 'unread'}{f' ({version.aim})' if version.aim else ''} on {counted(version.cards, 'card')}"
            for name, version in versions.items()
        )
        yield _text(f"{model}, {'PSID' if board in psids else 'board'} {board}: {', '.join(parts)}")
