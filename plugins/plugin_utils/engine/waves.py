"""The order of a rollout: canaries first, then waves within the site's limits."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from itertools import chain, repeat

from ..model.settings import Settings


@dataclass(frozen=True)
class Visit:
    """A host with something to do.

    `images` are the "board version" pairs that it burns or starts to run, and `only_staged` those left pending.
    It `stages` if it has changes to make before its outage. It is `draining` if an earlier run left it so on purpose.
    """

    host: str
    groups: Sequence[str]
    images: Sequence[str] = ()
    only_staged: Sequence[str] = ()
    outage: bool = False
    busy: bool = False
    already_out: bool = False
    jobs: Sequence[str] = ()
    busy_until: float | None = None
    stages: bool = True
    keeps_draining: bool = False
    draining: bool = False

    @property
    def only_returns(self) -> bool:
        return self.already_out and not (self.images or self.draining)


@dataclass(frozen=True)
class Fleet:
    """`absent` has the groups of each host that is unreachable, or is `out`: out of service through a rollout."""

    size: int
    absent: Mapping[str, Sequence[str]] = field(default_factory=dict)
    out: Collection[str] = ()

    def after(self, returned: Collection[str]) -> Fleet:
        absent = {name: groups for name, groups in self.absent.items() if name not in returned}
        return Fleet(self.size, absent, [name for name in self.out if name not in returned])

    def during(self, visits: Iterable[Visit]) -> Fleet:
        leaving = {visit.host: visit.groups for visit in visits if visit.outage and not visit.already_out}
        return Fleet(self.size, {**self.absent, **leaving}, [*self.out, *leaving])


class Window(list[Visit]):
    """The hosts that follow the canaries through a sliding window."""


class DisruptionBudget:
    """How many more hosts may leave service, and of which groups."""

    def __init__(self, settings: Settings, fleet: Fleet) -> None:
        self._settings = settings
        cap = settings.max_out_of_service
        self._places = max(cap.of(fleet.size), 1) - len(fleet.out) if cap else fleet.size
        self._members = Counter(group for groups in fleet.absent.values() for group in groups)
        self._exclusive = self._exclusive_of(group for name in fleet.out for group in fleet.absent[name])

    def _exclusive_of(self, groups: Iterable[str]) -> set[str]:
        patterns = self._settings.exclusive_groups
        return {group for group in groups if any(fnmatchcase(group, pattern) for pattern in patterns)}

    def blocker(self, visit: Visit) -> str | None:
        """Say what keeps a host from its visit. Staging interrupts nothing, and is not limited."""
        if not visit.outage or visit.already_out:
            return None
        if self._places <= 0:
            return "as many hosts as fabric_max_out_of_service allows are out of service"
        for group in visit.groups:
            limits = [limit for pattern, limit in self._settings.group_limits.items() if fnmatchcase(group, pattern)]
            if limits and self._members[group] >= min(limits):
                return f"as many hosts of {group} as fabric_group_limits allows are out of service"
        if self._exclusive and not self._exclusive_of(visit.groups) <= self._exclusive:
            return "another group of fabric_exclusive_groups has its turn"
        return None

    def spend(self, visit: Visit) -> None:
        if visit.outage and not visit.already_out:
            self._places -= 1
            self._members.update(visit.groups)
            self._exclusive |= self._exclusive_of(visit.groups)


def wave_size(settings: Settings, position: int, total: int) -> int:
    return max(settings.serial[position].of(total), 1)


def most_draining(settings: Settings, fleet_size: int) -> int:
    return max(1, *(size.of(fleet_size) for size in ([settings.window] if settings.window else settings.serial)))


def by_readiness(visits: Iterable[Visit]) -> list[Visit]:
    """Put first the hosts that are out of service already, then those that can prove an image, then idle ones."""
    return sorted(visits, key=lambda visit: (not visit.already_out, bool(visit.only_staged), visit.busy))


def by_job_ends(visits: Iterable[Visit]) -> list[Visit]:
    """Likewise, and among busy hosts those that will be empty soonest. The nodes of one job stay together."""
    return by_readiness(sorted(visits, key=lambda visit: (visit.busy_until or math.inf, sorted(visit.jobs))))


def arrange(
    visits: Sequence[Visit], settings: Settings, fleet: Fleet, holders: Mapping[str, Collection[str]]
) -> list[list[Visit]]:
    """`holders` has, for each image that no card runs, the hosts that have it stored. They are its canaries.

    With a window, all hosts after the canaries are one wave, within which admission keeps the limits.
    """
    sizes = [wave_size(settings, position, len(visits)) for position in range(len(settings.serial))]
    follows_jobs = settings.window or any(visit.keeps_draining for visit in visits)
    queue = {visit.host: visit for visit in (by_job_ends if follows_jobs else by_readiness)(visits)}
    untried = {image for visit in visits for image in visit.images}
    awaited = {image for visit in visits for image in visit.images if visit.host in holders.get(image, ())}
    returning = [visit.host for visit in visits if visit.already_out]
    waves: list[list[Visit]] = []

    def fill(size: int, candidates: Iterable[Visit]) -> None:
        budget = DisruptionBudget(settings, fleet.after([name for name in returning if name not in queue]))
        wave: list[Visit] = []
        for visit in candidates:
            waits = any(visit.host not in holders[image] for image in awaited.intersection(visit.images))
            if len(wave) < size and visit.host in queue and not waits and not budget.blocker(visit):
                budget.spend(visit)
                wave.append(queue.pop(visit.host))
                untried.difference_update(visit.images)
        if not wave:  # none of the rest can go, and the gate will tell each why
            wave = list(queue.values())
            queue.clear()
        awaited.intersection_update(untried)
        waves.append(wave)

    # A host that earlier runs left out of service returns first, and is nobody's canary unless it has an image.
    leftovers = [visit for visit in queue.values() if visit.only_returns]
    if leftovers:
        fill(len(leftovers), leftovers)
    while queue and (untried or len(waves) == bool(leftovers)):
        waiting = list(queue.values())
        fill(sizes[0], chain((visit for visit in waiting if untried.intersection(visit.images)), waiting))
    if settings.window and queue:
        return [*waves, Window(queue.values())]
    for size in chain(sizes[1:], repeat(sizes[-1])):
        if not queue:
            break
        fill(size, list(queue.values()))
    return waves
