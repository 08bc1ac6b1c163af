"""The answer to fabric_advisory in words, with equal cards folded and the exposed ones first."""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import TYPE_CHECKING, NamedTuple

from ..parsing.text import counted
from .answers import WORST_FIRST, rank
from .folding import Places, where

if TYPE_CHECKING:
    from ..model.report import Answer, DeviceAnswer

_TONES = {"affected": "error", "fix staged": "warning", "unknown": "warning", "fixed": "good"}
_EXPOSURE = {True: ", exposed (has VFs)", False: ", no VFs", None: ""}


class Group(NamedTuple):
    state: str
    where: str
    text: str
    tone: str
    places: Places


class Text(NamedTuple):
    title: str
    lead: str
    groups: list[Group]


def of(answer: Answer) -> Text:
    alike: dict[tuple[object, ...], DeviceAnswer] = {}
    places: dict[tuple[object, ...], dict[str, list[str | None]]] = defaultdict(lambda: defaultdict(list))
    for name, host in answer["hosts"].items():
        for one in host["devices"]:
            key = one["state"], one["exposed"], one["detail"], one["fix"], one["remedy"], one["cvss"]
            alike.setdefault(key, one)
            places[key][name].append(one["device"])
    order = sorted(alike, key=lambda key: (rank(alike[key]), -len(places[key])))
    groups = [_group(alike[key], places[key]) for key in order]
    return Text(f"Answer for {answer['advisory']}", _lead(answer), groups)


def _group(one: DeviceAnswer, places: Places) -> Group:
    parts = [one["detail"], one["cvss"] and f"CVSS {one['cvss']}.", _about_fix(one)]
    text = " ".join(map(str, filter(None, [*parts, one["remedy"] and f"Remedy: {one['remedy']}"])))
    return Group(one["state"] + _EXPOSURE[one["exposed"]], where(places), text, _TONES.get(one["state"], ""), places)


def _about_fix(one: DeviceAnswer) -> str | None:
    """The remedy may name a later version, and a fixed card may run one."""
    if not one["fix"] or (one["state"] == "fix staged" and one["fix"] in one["detail"]):
        return None
    return f"The fix came with {one['fix']}." if one["state"] == "fixed" else f"The nearest fix is {one['fix']}."


def _lead(answer: Answer) -> str:
    hosts = answer["hosts"].values()
    states = Counter(host["state"] for host in hosts)
    counts = ", ".join(f"{states[state]:,} {state}" for state in WORST_FIRST if states[state])
    parts = [f"{counted(len(hosts), 'host')}: {counts}."]
    if not answer["known"]:
        parts.append(
            f"{answer['advisory']} is unknown to the knowledge of {answer['as_of']}, which clears no host. "
            "Check the ID, or import newer bulletins with knowledge.yml and name them in fabric_knowledge."
        )
    if answer["effect"]:
        parts.append(f"The fault: {answer['effect']}.")
    if answer["condition"]:
        exposed = sum(bool(host["exposed"]) for host in hosts)
        parts += [answer["condition"], f"Known to be exposed: {counted(exposed, 'host')}."]
    return " ".join(parts)
