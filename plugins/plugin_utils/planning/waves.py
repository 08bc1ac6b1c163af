"""The order of a rollout: canaries first, then waves within the site's limits."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import chain, repeat

from ..policy.settings import Settings


@dataclass(frozen=True)
class Visit:
    """A host with something to do. `images` are the "PSID version" pairs that it burns or starts to run."""

    host: str
    groups: Sequence[str]
    images: Sequence[str] = ()
    runs_them: bool = False
    outage: bool = False
    busy: bool = False
    already_out: bool = False


class Room:
    """The room that is left in one wave, given the hosts that are out of service already."""

    def __init__(self, settings: Settings, fleet_size: int, out: int = 0, absent_groups: Iterable[str] = ()) -> None:
        self._settings = settings
        cap = settings.max_out_of_service
        self._places = max(cap.of(fleet_size), 1) - out if cap else fleet_size
        self._members = Counter(absent_groups)
        self._exclusive: set[str] = set()

    def admit(self, visit: Visit) -> str | None:
        """Take a host in, or say what keeps it out. Staging interrupts nothing, and is not limited."""
        if not visit.outage or visit.already_out:
            return None
        exclusive = {group for group in visit.groups if _matches(group, self._settings.exclusive_groups)}
        if self._places <= 0:
            return "as many hosts as fabric_max_out_of_service allows are out of service"
        for group in visit.groups:
            limits = [limit for pattern, limit in self._settings.group_limits.items() if fnmatchcase(group, pattern)]
            if limits and self._members[group] >= min(limits):
                return f"as many hosts of {group} as fabric_group_limits allows are out of service"
        if exclusive and self._exclusive and exclusive != self._exclusive:
            return "another group of fabric_exclusive_groups has its turn"
        self._places -= 1
        self._members.update(visit.groups)
        self._exclusive = self._exclusive or exclusive
        return None


def _matches(group: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(group, pattern) for pattern in patterns)


def wave_size(settings: Settings, position: int, total: int) -> int:
    return max(settings.serial[position].of(total), 1)


def by_readiness(visits: Iterable[Visit]) -> list[Visit]:
    """Put first the hosts that are out of service already, then those that can prove an image, then idle ones."""
    return sorted(visits, key=lambda visit: (not visit.already_out, bool(visit.images) > visit.runs_them, visit.busy))


def arrange(
    visits: Sequence[Visit], settings: Settings, fleet_size: int, holders: Mapping[str, Collection[str]]
) -> list[list[Visit]]:
    """`holders` has, for each image that no card runs, the hosts that have it stored. They are its canaries."""
    sizes = [wave_size(settings, position, len(visits)) for position in range(len(settings.serial))]
    queue = {visit.host: visit for visit in by_readiness(visits)}
    untried = {image for visit in visits for image in visit.images}
    awaited = {image for visit in visits for image in visit.images if visit.host in holders.get(image, ())}
    waves: list[list[Visit]] = []

    def fill(size: int, candidates: Iterable[Visit]) -> None:
        room = Room(settings, fleet_size)
        wave: list[Visit] = []
        for visit in candidates:
            waits = any(visit.host not in holders[image] for image in awaited.intersection(visit.images))
            if len(wave) < size and visit.host in queue and not waits and not room.admit(visit):
                wave.append(queue.pop(visit.host))
                untried.difference_update(visit.images)
        # No wave means that each holder waits for another. Let them all try, and the gate will say why they cannot.
        awaited.intersection_update(untried if wave else ())
        waves.extend([wave] if wave else [])

    # A host that earlier runs left out of service returns first, and is nobody's canary unless it has an image.
    leftovers = [visit for visit in queue.values() if visit.already_out and not visit.images]
    if leftovers:
        fill(len(leftovers), leftovers)
    while queue and (untried or len(waves) == bool(leftovers)):
        waiting = list(queue.values())
        fill(sizes[0], chain((visit for visit in waiting if untried.intersection(visit.images)), waiting))
    for size in chain(sizes[1:], repeat(sizes[-1])):
        if not queue:
            break
        fill(size, list(queue.values()))
    return waves
