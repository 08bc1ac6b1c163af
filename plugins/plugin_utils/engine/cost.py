"""The node time that a host's visit costs: draining, drained and empty, and in outage."""

from __future__ import annotations

import datetime
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    from ...module_utils.model.journal_entries import JournalEntry
    from ...module_utils.model.outage_records import OutageTimes
    from ...module_utils.model.results import NodeInfo
    from ..model.report import Cost

_TIME = "%Y-%m-%dT%H:%M:%SZ"


@dataclass(frozen=True)
class Times:
    """Moments of one absence from service, in seconds since the epoch. It may span several runs."""

    drained: float | None = None
    last_busy: float | None = None  # the latest at which it is known to have had work
    is_empty: bool = False
    activated: float | None = None
    returned: float | None = None

    def after_work(self, moment: float | None) -> Times:
        return replace(self, last_busy=max(moment, self.last_busy or moment)) if moment else self

    def after_look(self, state: NodeInfo, now: float) -> Times:
        seen = self.after_work(now if state["busy"] else state["idle_since"])
        return replace(seen, is_empty=not state["busy"])

    def for_journal(self) -> OutageTimes:
        return {"drained": self.drained, "last_busy": self.last_busy, "activated": self.activated}


def carried_over(journal: Sequence[JournalEntry], state: NodeInfo | None, now: float) -> Times:
    """Return the times of an absence that an earlier run began, unless the host has been in service since."""
    times = Times()
    for entry in journal:
        if entry["action"] == "returned":
            times = Times()
        elif noted := _noted(entry):
            times = Times(noted.get("drained"), noted.get("last_busy"), activated=noted.get("activated"))
        elif entry["action"] == "outage":  # written just before the drain
            times = Times(_written(entry))
        elif entry["action"] == "activate":
            times = replace(times, activated=times.activated or _written(entry))
    is_out = state["mark"] if state else times.activated
    if not (times.drained and is_out):
        return Times()
    return times.after_look(state, now) if state and not times.activated else times


def _noted(entry: JournalEntry) -> OutageTimes | None:
    return cast("OutageTimes | None", entry.get("times"))


def _written(entry: JournalEntry) -> float | None:
    with suppress(ValueError):
        written = datetime.datetime.strptime(entry.get("time") or "", _TIME)  # noqa: DTZ007
        return written.replace(tzinfo=datetime.timezone.utc).timestamp()
    return None


def measure(times: Times, now: float) -> Cost | None:
    """The moments come from several clocks, so each is kept between its neighbours."""
    if times.drained is None:
        return None
    is_empty = times.is_empty or times.activated is not None
    # Of a node that is left draining, nothing is known beyond the last look.
    end = max(times.returned or (now if is_empty else times.last_busy or 0), times.drained)
    activated = _between(times.drained, times.activated or end, end)
    emptied = _between(times.drained, times.last_busy or 0, activated) if is_empty else end
    return {
        "since": datetime.datetime.fromtimestamp(times.drained, datetime.timezone.utc).strftime(_TIME),
        "draining": round(emptied - times.drained, 1),
        "empty": round(activated - emptied, 1),
        "outage": round(end - activated, 1),
        "returned": times.returned is not None,
    }


def _between(earliest: float, moment: float, latest: float) -> float:
    return min(max(moment, earliest), latest)
