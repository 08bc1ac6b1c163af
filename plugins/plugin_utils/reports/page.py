"""report.html: one file that needs no network. assets/script/ draws it from the data that is gathered here."""

from __future__ import annotations

import base64
import hashlib
import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from html import escape
from pathlib import Path
from string import Template
from typing import TYPE_CHECKING, Final

from ..model.step_text import format_step
from ..parsing.ranges import fold, natural
from ..parsing.text import counted, printable
from . import files, folding, news, page_hosts, summary
from .folding import Fold, Sentence, label
from .view import DROPPED, View

if TYPE_CHECKING:
    from ..model.report import Download, FindingEntry
    from .costs import Account

_ASSETS = Path(__file__).with_name("assets")
# The files of the script, each after those whose constants it needs at once.
_SCRIPT = "elements fleet names lists search map chart findings notes peers ports timeline host overview main"
_RUNS = {
    "audit": "Audit",
    "check": "Audit and plan",
    "remediate": "Rollout",
    "rollback": "Rollback",
    "release": "Lifting of drains",
    "verify": "Traffic test",
}
_SHOWN_OF_A_FOLD: Final = ("rule", "advisory", "message", "remedy", "waiver", "cure", "source")
# Runs in which a host's status does not decide the exit status.
_OWN_VERDICTS = {
    "verify": "only the traffic test counts",
    "rollback": "a rollback is not meant to leave hosts compliant",
    "release": "it only lifts drains",
}


def render(view: View) -> str:
    report = view.report
    style, page = ((_ASSETS / f"page.{kind}").read_text("utf-8") for kind in ("css", "html"))
    script = '"use strict";\n' + "".join((_ASSETS / f"script/{name}.js").read_text("utf-8") for name in _SCRIPT.split())
    headline, tone = _headline(view)
    run = (
        f"Merged from {counted(len(report['merged']), 'run')}" if report["merged"] else _RUNS.get(report["mode"], "Run")
    )
    header = {"verdict": _verdict(view), "alarm": view.alarm, "older_hosts": view.older_hosts}
    texts = {
        **{name: _counting(text) for name, text in header.items()},
        "headline": headline,
        "totals": view.totals,
        "run": f"{run}, {page_hosts.format_time(report['generated'])}{view.of_run}",
        "knowledge": view.knowledge,
        "dropped": f"Warning: {DROPPED}: {', '.join(view.dropped)}." if view.dropped else "",
    }
    # Shown where scripts are not allowed, as in Jenkins or a mail preview.
    plain = "\n".join(text for text, _tone in summary.lines(view, files.NAME, header["verdict"])).strip()
    return Template(page).substitute(
        {name: escape(printable(text)) for name, text in texts.items()},
        tone=tone,
        knowledge_tone="warning" if view.knowledge_is_stale else "plain",
        plain=escape(plain),
        data=json.dumps(_Data(view).whole(header), separators=(",", ":")).replace("<", "\\u003c"),
        style=style,
        style_hash=_digest(style),
        script=script,
        script_hash=_digest(script),
    )


def _digest(source: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}"


def _troubled(view: View) -> int:
    totals = view.report["totals"]
    return totals["noncompliant"] + totals["unknown"] + totals["unreachable"]


def _headline(view: View) -> tuple[str, str]:
    """The verdict on the hosts, whatever fabric_fail_on makes of it."""
    totals, size = view.report["totals"], len(view.hosts)
    if view.failed:
        return f"The rollout failed on {counted(len(view.failed), 'host')}", "error"
    if troubled := _troubled(view):
        tone = "error" if totals["noncompliant"] else "unknown"
        return f"{troubled:,} of {counted(size, 'host')} need{'s' if troubled == 1 else ''} attention", tone
    if not totals["compliant"]:
        return "No card was judged" if view.unjudged else "No host has RDMA hardware", "plain"
    scope = " that was judged" if view.unjudged else " with RDMA hardware"
    well = f"Every host{scope if totals['not_applicable'] else ''} is compliant"
    if view.report["offenders"]:
        return f"{well}, but the run fails", "warning"
    warned = len({name for one in view.findings if label(one.first) == "warning" for name in one.places})
    return (f"{well}, {warned:,} with warnings", "warning") if warned else (well, "good")


def _verdict(view: View) -> str:
    """Under a headline that asks for attention, say why the run passed all the same."""
    report = view.report
    if report["offenders"] or not _troubled(view):
        return view.verdict
    if report["fail_on"] == "never":
        reason = "fabric_fail_on is never"
    elif _troubled(view) == report["totals"]["unreachable"]:
        reason = f"fabric_max_unreachable is {report['max_unreachable']}"
    else:
        reason = _OWN_VERDICTS.get(report["mode"], "the hosts that were reached only wait for their turn")
    return f"The exit status is 0 all the same, because {reason}."


def _counting(text: str) -> str:
    """Count the hosts that a sentence names, since the page lists them below it."""
    if not isinstance(text, Sentence) or len(text.hosts) < 2:
        return text
    names = fold(text.hosts, 60)
    return text.replace(f" ({names})", "").replace(names, counted(len(text.hosts), "host"))


class _Data:
    """All that the script reads. It makes the texts printable itself."""

    def __init__(self, view: View) -> None:
        self._view, self._pool = view, page_hosts.Pool()
        self._numbers = {name: number for number, name in enumerate(view.hosts)}

    def whole(self, header: Mapping[str, str]) -> object:
        view = self._view
        return {
            "totals": view.report["totals"],
            "header": {name: self._sentence(text) for name, text in header.items()},
            "sections": [
                {"place": place, "title": title, "lead": lead, "notes": notes}
                for place, title, lead, notes in self._sections()
                if lead or notes
            ],
            "folds": list(map(self._fold, view.findings)),
            "costs": list(map(self._cost, view.costs)),
            "fields": page_hosts.FIELDS,
            "hosts": [page_hosts.details(view, name, self._pool) for name in view.hosts],
            "pool": list(self._pool),
        }

    def _places(self, hosts: Collection[str]) -> object:
        """Give each host's number, or its name if it is not in the report, and its devices if `hosts` has those."""
        devices: Mapping[str, Iterable[str | None]] = hosts if isinstance(hosts, Mapping) else {}
        names = sorted(hosts, key=natural) if isinstance(hosts, set) else hosts
        return [
            (self._numbers.get(name, name), self._pool[tuple(filter(None, devices.get(name, ())))]) for name in names
        ]

    def _note(
        self, title: str, hosts: Collection[str], text: str | None, word: str | None = None, tone: str = ""
    ) -> dict[str, object]:
        return {"title": title, "text": text, "word": word, "tone": tone, "places": self._places(hosts)}

    def _sentence(self, text: str) -> object:
        return self._note("", text.hosts if isinstance(text, Sentence) else (), _counting(text))

    def _download(self, wanted: Download) -> object:
        from . import downloads

        link = wanted["where"] if wanted["where"].startswith("https://") else ""
        text = downloads.about(wanted).removesuffix(link)
        return {**self._note(downloads.title(wanted), wanted["hosts"], text, "to download"), "link": link}

    def _cost(self, account: Account) -> object:
        rows = account.rows().items()
        return {
            "title": account.title,
            "sentences": list(map(self._sentence, account.sentences)),
            "start": page_hosts.format_time(min(cost["since"] for cost in account.costs.values())),
            "rows": [(self._numbers[name], *row, account.costs[name]["returned"]) for name, row in rows],
        }

    def _fold(self, one: Fold[FindingEntry]) -> object:
        items = [{"label": label(found), **{key: found[key] for key in _SHOWN_OF_A_FOLD}} for found in one.items]
        return {"items": items, "places": self._places(one.places)}

    def _sections(self) -> Iterator[tuple[str, str, str | None, Sequence[object]]]:
        """Yield each section's place on the page, its title, its lead and its notes."""
        view, report, note = self._view, self._view.report, self._note
        for answer in view.answers:
            yield "top", answer.title, answer.lead, [note("", g.places, g.text, g.state, g.tone) for g in answer.groups]
        outcomes = [
            note("", names, reason or " ", state, folding.outcome_tone(state))
            for state, reason, names in folding.outcomes(view.hosts)
        ]
        yield "top", "Cards that were not judged", None, list(map(self._sentence, view.unjudged))
        yield "top", "Rollout", None, outcomes
        yield "top", "Campaign", None, [self._sentence(text) for text, _tone in summary.campaign_lines(view)]
        events = [
            note(news.subject(event), event["hosts"], news.detail(event), news.word(event), news.tone(event))
            for event in news.events(report)
        ]
        yield "news", news.title(report), news.gist(report), events
        for title, folds in view.steps.items():
            steps = [
                note(
                    format_step(step, one.done),
                    one.places,
                    summary.about_step(step),
                    step["blocked"] and "blocked",
                    "warning",
                )
                for one in folds
                for step in one.items
            ]
            yield "plan", title, None, steps
        for title, items in view.consequences.items():
            # An item without a `where` has its hosts for a subject. The script draws the statuses after the plan.
            notes = [
                note(one.where and one.subject, one.hosts, one.text, one.word, one.tone) for one in items if one.hosts
            ]
            yield "plan" if title == "Waves" else "predicted", title, None, notes
        images: list[object] = list(map(self._download, report["downloads"]))
        images += [note(one["origin"], (), one["reason"], "unreadable", "warning") for one in report["skipped_images"]]
        yield "plan", "Images", None, images
