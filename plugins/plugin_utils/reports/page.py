"""report.html: one file that needs no network. assets/page.js draws it from the data that is gathered here."""

from __future__ import annotations

import base64
import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from pathlib import Path
from string import Template
from typing import TYPE_CHECKING, Final

from ..model.step_text import format_step
from ..parsing.ranges import fold
from ..parsing.text import counted, printable
from . import files, folding, news, page_hosts, summary
from .folding import Fold, label, where
from .page_hosts import as_text
from .view import DROPPED, View

if TYPE_CHECKING:
    from ..model.report import FindingEntry, Step
    from .costs import Account

_ASSETS = Path(__file__).with_name("assets")
_RUNS = {
    "audit": "Audit",
    "check": "Audit and plan",
    "remediate": "Rollout",
    "rollback": "Rollback",
    "release": "Lifting of drains",
    "verify": "Traffic test",
}
_WIDTH = 60
_SHOWN_OF_A_FOLD: Final = ("rule", "advisory", "message", "remedy", "waiver", "cure", "source")


@dataclass(frozen=True)
class Note:
    title: str
    where: str
    text: str | None
    word: str | None = None
    tone: str = ""


@dataclass(frozen=True)
class Section:
    title: str
    notes: list[Note]
    lead: str | None = None


def render(view: View) -> str:
    report = view.report
    style, script, page = ((_ASSETS / f"page.{kind}").read_text("utf-8") for kind in ("css", "js", "html"))
    headline, tone = _headline(view)
    run = (
        f"Merged from {counted(len(report['merged']), 'run')}" if report["merged"] else _RUNS.get(report["mode"], "Run")
    )
    texts = {
        "headline": headline,
        "totals": view.totals,
        "run": f"{run}, {page_hosts.format_time(report['generated'])}{view.of_run}",
        "verdict": view.verdict,
        "alarm": view.alarm,
        "knowledge": view.knowledge,
        "dropped": f"Warning: {DROPPED}: {', '.join(view.dropped)}." if view.dropped else "",
        "older_hosts": view.older_hosts,
    }
    # Shown where scripts are not allowed, as in Jenkins or a mail preview.
    plain = "\n".join(text for text, _tone in summary.lines(view, files.NAME)).strip()
    return Template(page).substitute(
        {name: escape(printable(text)) for name, text in texts.items()},
        tone=tone,
        knowledge_tone="warning" if view.knowledge_is_stale else "plain",
        plain=escape(plain),
        data=json.dumps(_data(view), separators=(",", ":")).replace("<", "\\u003c"),
        style=style,
        style_hash=_digest(style),
        script=script,
        script_hash=_digest(script),
    )


def _digest(source: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}"


def _headline(view: View) -> tuple[str, str]:
    """The verdict on the hosts, whatever fabric_fail_on makes of it."""
    totals, size = view.report["totals"], len(view.hosts)
    troubled = totals["noncompliant"] + totals["unknown"] + totals["unreachable"]
    if view.failed:
        return f"The rollout failed on {counted(len(view.failed), 'host')}", "error"
    if troubled:
        tone = "error" if totals["noncompliant"] else "unknown"
        return f"{troubled:,} of {counted(size, 'host')} need{'s' if troubled == 1 else ''} attention", tone
    if not totals["compliant"]:
        return "No host has RDMA hardware", "plain"
    scope = " with RDMA hardware" if totals["not_applicable"] else ""
    return f"Every host{scope} is compliant", "warning" if view.report["offenders"] else "good"


def _data(view: View) -> dict[str, object]:
    pool, numbers = page_hosts.Pool(), {name: number for number, name in enumerate(view.hosts)}
    hosts = [page_hosts.details(view, name, pool) for name in view.hosts]
    return {
        "totals": view.report["totals"],
        "spread": as_text(list(_spread(view))),
        "sections": as_text([one for one in _sections(view) if one.lead or one.notes]),
        "folds": [_fold(one, numbers) for one in view.findings],
        "costs": [_cost(account, numbers) for account in view.costs],
        "headings": page_hosts.HEADINGS,
        "hosts": hosts,
        "pool": pool.values(),
    }


def _cost(account: Account, numbers: dict[str, int]) -> dict[str, object]:
    return {
        "title": account.title,
        "sentences": as_text(account.sentences),
        "start": page_hosts.format_time(min(cost["since"] for cost in account.costs.values())),
        "rows": [(numbers[name], *row, account.costs[name]["returned"]) for name, row in account.rows().items()],
    }


def _fold(one: Fold[FindingEntry], numbers: dict[str, int]) -> dict[str, object]:
    items = [{"label": label(found), **{key: found[key] for key in _SHOWN_OF_A_FOLD}} for found in one.items]
    return {
        "items": as_text(items),
        "where": printable(where(one.places)),
        "hosts": [numbers[name] for name in one.places],
    }


def _spread(view: View) -> Iterator[object]:
    for (psid, model), versions in view.spread.items():
        bars = [
            {"name": name, "cards": version.cards, "target": version.target, "where": fold(version.hosts, _WIDTH)}
            for name, version in versions.items()
        ]
        yield {"psid": psid, "model": model, "versions": bars}


def _sections(view: View) -> Iterator[Section]:
    report = view.report
    for answer in view.answers:
        notes = [Note(one.where, "", one.text, one.state, one.tone) for one in answer.groups]
        yield Section(answer.title, notes, answer.lead)
    outcomes = [
        Note(fold(names, _WIDTH), "", reason, state, folding.outcome_tone(state))
        for state, reason, names in folding.outcomes(view.hosts)
    ]
    yield Section("Rollout", outcomes)
    if campaign := [text for text, _tone in summary.campaign_lines(view)]:
        yield Section("Campaign", [Note(campaign[0], "", " ".join(campaign[1:]))])
    events = [
        Note(news.subject(event), where(event["hosts"]), news.detail(event), news.word(event), news.tone(event))
        for event in news.events(report)
    ]
    yield Section(news.title(report), events, news.gist(report))
    for title, folds in view.steps.items():
        yield Section(title, list(map(_step, folds)))
    for title, items in view.consequences.items():
        yield Section(title, [Note(*item[:5]) for item in items])
    images = [
        Note(
            f"PSID {wanted['psid']}, version {wanted['version']}",
            fold(wanted["hosts"], _WIDTH),
            summary.about_download(wanted),
            "to download",
        )
        for wanted in report["downloads"]
    ]
    images += [Note(one["origin"], "", one["reason"], "unreadable", "warning") for one in report["skipped_images"]]
    yield Section("Images", images)


def _step(one: Fold[Step]) -> Note:
    step = one.first
    word = "blocked" if step["blocked"] else None
    return Note(format_step(step, one.done), where(one.places), summary.about_step(step), word, "warning")
