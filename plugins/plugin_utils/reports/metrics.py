"""report.prom: Prometheus's text format, for the node exporter's textfile collector or a Pushgateway."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache

from ..parsing.text import printable
from . import news
from .document import moment, observed
from .folding import advisory_ids, label
from .view import View

# A sample's label values, and its own value.
Sample = tuple[tuple[str | None, ...], int]
_EXPOSED = {True: "true", False: "false", None: ""}


def render(view: View) -> str:
    return "".join(line for gauge in _gauges(view) for line in gauge)


def _gauges(view: View) -> Iterator[Iterator[str]]:
    report, hosts = view.report, view.hosts.items()
    oldest = min((part["generated"] for part in report["merged"]), default=report["generated"])
    yield _gauge("report_timestamp_seconds", "When the oldest run in the report ended.", "", [((), _seconds(oldest))])
    as_of = _seconds(f"{report['knowledge']['as_of']}T00:00:00Z")
    yield _gauge("knowledge_timestamp_seconds", "The date of the matrix and advisories.", "", [((), as_of)])
    totals = (((status,), count) for status, count in report["totals"].items())
    yield _gauge("hosts", "Hosts by status.", "status", totals)
    times = (((name,), _seconds(observed(host, report))) for name, host in hosts)
    yield _gauge("host_timestamp_seconds", "When a host was read.", "host", times)
    statuses = (((name, host["status"]), 1) for name, host in hosts)
    yield _gauge("host_status", "1 for the status that a host has.", "host status", statuses)
    findings = Counter((name, found["rule"], label(found)) for name, host in hosts for found in host["findings"])
    about = "Findings by severity: error, warning, info, unknown or waived."
    yield _gauge("findings", about, "host rule severity", findings.items())
    ids = {
        (
            name,
            found["device"],
            advisory,
            label(found),
            _EXPOSED[found["bulletin"]["exposed"] if "bulletin" in found else None],
        ): 1
        for name, host in hosts
        for found in host["findings"]
        for advisory in advisory_ids(found)
    }
    about = "1 for each CVE or other advisory that a finding names."
    yield _gauge("advisory", about, "host device advisory severity exposed", ids.items())
    answers = (
        ((name, answer["advisory"], host["state"], _EXPOSED[host["exposed"]]), 1)
        for answer in report.get("answers", ())
        for name, host in answer["hosts"].items()
    )
    yield _gauge("advisory_answer", "1 for a host's answer to fabric_advisory.", "host advisory state exposed", answers)
    steps = Counter(
        (name, step["action"], "true" if step["blocked"] else "false") for name, host in hosts for step in host["plan"]
    )
    yield _gauge("planned_steps", "Steps in a host's plan.", "host action blocked", steps.items())
    outcomes = (((name, host["outcome"]["state"]), 1) for name, host in hosts if host["outcome"])
    yield _gauge("rollout_outcome", "1 for what came of a host's rollout.", "host state", outcomes)
    cards = (
        ((name, card.device, card.family, card.psid, card.running, card.stored, card.wanted), 1)
        for name, of_host in view.cards.items()
        for card in of_host
    )
    yield _gauge("card_info", "A card and its firmware.", "host device family psid running stored wanted", cards)
    boards = (
        ((name, card.device, card.vendor, card.board_id), int(bool(card.adapter)))
        for name, of_host in view.cards.items()
        for card in of_host
    )
    yield _gauge(
        "card_judged", "1 for a card that is judged, 0 for one that is not.", "host device vendor board_id", boards
    )
    events: Counter[tuple[str, ...]] = Counter()
    for event in news.events(report):
        if event["subject"] == "card":
            events.update({(name, event["kind"]): len(devices) for name, devices in event["hosts"].items()})
    about = "Cards that were swapped, moved or added, or that vanished, since the previous report."
    yield _gauge("card_events", about, "host kind", events.items())


@lru_cache(maxsize=4096)
def _seconds(stamp: str) -> int:
    return int(moment(stamp).timestamp())


def _gauge(name: str, about: str, labels: str, samples: Iterable[Sample]) -> Iterator[str]:
    name, keys = f"rdma_fabric_{name}", labels.split()
    yield f"# HELP {name} {about}\n# TYPE {name} gauge\n"
    for values, number in samples:
        yield f"{name}{{{','.join(map(_pair, keys, values))}}} {number}\n" if keys else f"{name} {number}\n"


@lru_cache(maxsize=4096)
def _pair(key: str, value: str | None) -> str:
    escaped = printable(value or "").replace("\\", "\\\\").replace('"', '\\"')
    return f'{key}="{escaped}"'
