"""A report with what several formats derive from it, each part worked out once."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from ..parsing.ranges import fold
from ..parsing.text import counted
from . import folding
from .cards import Card, Version, of_host, spread
from .document import has_costs, moment, observed, outcome_state
from .folding import Fold

if TYPE_CHECKING:
    from ..model.report import FindingEntry, HostEntry, Report, Step
    from .answer_text import Text
    from .consequences import Consequences, Item
    from .costs import Account

_STALE_AFTER_DAYS = 180
_MINUTE, _HOUR, _DAY = 60, 3600, 86400
_MOST_AGES = 4
DROPPED = "fabric_knowledge drops built-in entries, which are no longer judged"


class View:
    def __init__(self, report: Report) -> None:
        self.report = report
        self.hosts = report["hosts"]

    @cached_property
    def findings(self) -> list[Fold[FindingEntry]]:
        return folding.findings(self.hosts)

    @cached_property
    def cards(self) -> dict[str, list[Card]]:
        return {name: of_host(host) for name, host in self.hosts.items()}

    @cached_property
    def unjudged(self) -> list[str]:
        if not any(host["facts"] and host["facts"]["other_devices"] for host in self.hosts.values()):
            return []
        from . import unjudged

        return unjudged.sentences(self.hosts)

    @cached_property
    def spread(self) -> dict[tuple[str, str], dict[str | None, Version]]:
        return spread(self.cards)

    @cached_property
    def has_outcomes(self) -> bool:
        return any(host["outcome"] for host in self.hosts.values())

    @cached_property
    def steps(self) -> dict[str, list[Fold[Step]]]:
        """The folded steps under their titles: the plan, or after a rollout what was done and what was not."""
        plan = folding.steps(self.hosts, "plan")
        if self.has_outcomes:
            undone = [one for one in plan if one.first["blocked"]]
            parts = {"Changed": folding.steps(self.hosts, "changes"), "Left undone": undone}
        else:
            parts = {self._title_of_plan(): plan}
        parts["Pending: stored, and not yet in effect"] = folding.steps(self.hosts, "pending")
        return {title: folds for title, folds in parts.items() if folds}

    def _title_of_plan(self) -> str:
        titles = [title for title, _hosts in folding.waves(self.report)]
        waves = sum(not title.startswith(folding.WINDOW) for title in titles)
        parts = [counted(waves, "wave")] * bool(waves) + ["a sliding window"] * (waves < len(titles))
        return f"Plan, in {' and '.join(parts)}" if parts else "Plan"

    @cached_property
    def _consequences(self) -> Consequences | None:
        if not any(host["plan"] for host in self.hosts.values()):
            return None
        from . import consequences

        return consequences.of(self.report)

    @property
    def consequences(self) -> Mapping[str, Sequence[Item]]:
        return self._consequences.sections if self._consequences else {}

    @property
    def brief_consequences(self) -> Mapping[str, Sequence[Item]]:
        """A plan that can do nothing leaves everything, which the findings have said."""
        is_void = all(step["blocked"] for host in self.hosts.values() for step in host["plan"])
        return self._consequences.without_remainder() if self._consequences and is_void else self.consequences

    @property
    def alarm(self) -> str:
        return self._consequences.alarm if self._consequences else ""

    @cached_property
    def costs(self) -> list[Account]:
        if not has_costs(self.hosts):
            return []
        from . import costs

        return list(costs.accounts(self.hosts))

    @cached_property
    def answers(self) -> list[Text]:
        if not self.report.get("answers"):
            return []
        from . import answer_text

        return list(map(answer_text.of, self.report["answers"]))

    @property
    def of_run(self) -> str:
        """What follows the report's time, if it has an ID."""
        return f", run {self.report['run']}" if "run" in self.report else ""

    @property
    def totals(self) -> str:
        counts = (f"{count:,} {status.replace('_', ' ')}" for status, count in self.report["totals"].items() if count)
        return f"{counted(len(self.hosts), 'host')}: {', '.join(counts)}"

    @cached_property
    def verdict(self) -> str:
        offenders, setting = self.report["offenders"], f"fabric_fail_on is {self.report['fail_on']}"
        if not offenders:
            return f"No host fails the run ({setting})."
        failed = set(self.failed)
        causes = ["a failed change always fails it"] if failed else []
        if not failed.issuperset(offenders):
            is_rollback = self.report["mode"] == "rollback"  # its findings fail no host
            causes.append("not all can be rolled back" if is_rollback else setting)
        return folding.naming(offenders, f"The run fails on {fold(offenders, 60)} ({'; '.join(causes)}).")

    @property
    def failed(self) -> list[str]:
        return [name for name, host in self.hosts.items() if outcome_state(host) == "failed"]

    @property
    def knowledge_is_stale(self) -> bool:
        return self.report["knowledge"]["age_days"] > _STALE_AFTER_DAYS

    @property
    def knowledge(self) -> str:
        knowledge = self.report["knowledge"]
        age = f"Matrix and advisories are as of {knowledge['as_of']}, {counted(knowledge['age_days'], 'day')} old."
        if added := sum(len(part.get("added", ())) for part in knowledge["parts"].values()):
            age += f" The site has added {counted(added, 'file')} to them."
        remedy = " Upgrade the collection, or load newer ones with fabric_knowledge."
        return age + remedy if self.knowledge_is_stale else age

    @property
    def dropped(self) -> list[str]:
        return self.report["knowledge"].get("dropped", [])

    def lag(self, host: HostEntry) -> int:
        """Return how many seconds before the report a host was read."""
        return int((moment(self.report["generated"]) - moment(observed(host, self.report))).total_seconds())

    @cached_property
    def older_hosts(self) -> str:
        """Name the hosts that are older than the report. One run may take a while to read them all."""
        least = _MINUTE if self.report["merged"] else _HOUR
        lags = {name: lag for name, host in self.hosts.items() if (lag := self.lag(host)) >= least}
        by_age: dict[str, list[str]] = defaultdict(list)
        for name in sorted(lags, key=lambda name: -lags[name]):
            by_age[format_age(lags[name])].append(name)
        parts = [
            f"{fold(names, 60 if len(by_age) == 1 else 40)} by {age}"
            for age, names in list(by_age.items())[:_MOST_AGES]
        ]
        if rest := sum(map(len, list(by_age.values())[_MOST_AGES:])):
            parts.append(f"{counted(rest, 'host')} by less")
        return folding.naming(lags, f"Older than this report: {'; '.join(parts)}.") if parts else ""


def format_age(seconds: int) -> str:
    units = (("day", _DAY), ("hour", _HOUR), ("minute", _MINUTE))
    unit, size = next((one for one in units if seconds >= one[1]), ("second", 1))
    return counted(seconds // size, unit)
