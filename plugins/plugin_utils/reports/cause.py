"""Why a finding went away: it is fixed only if it was judged again, and the host has changed."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from ...module_utils.model.selection import selects, vendor_of
from ...module_utils.model.versions import numbers
from ..engine.rules import RULES
from ..knowledge.advisories import full_name
from ..model.context import card_of
from ..model.policy import DEFAULT_VENDORS
from ..model.variables import PREFIX
from ..resources.registry import RESOURCES
from .cards import by_device
from .fact_changes import aspect, differs, is_lost, surroundings

if TYPE_CHECKING:
    from ...module_utils.model.facts import Facts
    from ..knowledge.provenance import KnowledgeAge
    from ..model.report import Grounds
    from .gist import Seen

UNREAD = "it could not be read"
EXCLUDED = "the card is excluded"
VENDOR_LEFT_OUT = "fabric_vendors leaves the card out"
OUT_OF_SIGHT = "the card is passed through or in recovery"
NOT_TESTED = "this run tested no traffic"
OTHERS_LEFT_OUT = "the cards that it was compared with were left out"
NOT_COMPARED = "the value is no longer compared"
RULE_GONE = "its rule or advisory is no longer in use"
POLICY_GONE = "the policy no longer asks for it"
CRITERIA_CHANGED = "the policy or the knowledge has changed"
WAIVER_CHANGED = "its waiver is changed, gone or in use"
HOST_UNCHANGED = "nothing that it rests on has changed on the host"

_MATRIX, _BULLETINS, _ANY_VARIABLE = "matrix", "bulletins", "policy"
# The sources of rules that are held against the knowledge base, and its parts that they use.
_PARTS = {_MATRIX: ("matrix", "releases"), _BULLETINS: ("bulletins",), None: ("advisories",)}

# A resource has one criterion for all its variables.
_CRITERIA = {variable.name: PREFIX + resource.name for resource in RESOURCES for variable in resource.variables}


@dataclass(frozen=True)
class Judged:
    """A host as one report has it."""

    facts: Facts
    grounds: Grounds
    knowledge: KnowledgeAge

    @property
    def tells_criteria(self) -> bool:
        """A report of release 1.0.0 does not."""
        return "criteria" in self.grounds

    def criteria(self, found: Seen) -> dict[str, str]:
        """Return the digest of each policy entry, advisory or table that such a finding is held against."""
        source = _source(found)
        digests = dict(self._of_policy(found.device, _variable(found)))
        for kind in _PARTS.get(source, ()):
            part = self.knowledge["parts"][kind]
            name = kind if source == _MATRIX else found.advisory if source else full_name(found.rule, found.advisory)
            if name and name in part.get("digests", {}):
                digests[name] = part["digests"][name]
        return digests

    def _of_policy(self, device: str | None, name: str | None) -> Iterator[tuple[str, str]]:
        card, name = card_of(self.facts, device), _CRITERIA.get(name or "", name)
        for one in self.grounds.get("criteria", ()):
            if name in (one["name"], _ANY_VARIABLE) and not (card and selects(one["selector"], card) is False):
                yield f"{one['name']} {sorted(one['selector'].items())}", one["digest"]

    def asked(self, device: str | None) -> set[str]:
        """Name the variables and site rules that bear on a card, or on the host."""
        return {key.split()[0] for key, _digest in self._of_policy(device, _ANY_VARIABLE)}

    def in_words(self, found: Seen) -> object:
        """Return what every release's report says of the policy or knowledge behind a finding. None is nothing."""
        variable, wanted = _variable(found) or "", self.grounds["wanted"]
        if variable == "fabric_firmware":
            return by_device(wanted["firmware"]).get(found.device or "")
        if variable.removeprefix(PREFIX) in wanted:
            return wanted[variable.removeprefix(PREFIX)]
        entries = [entry for entry in self.grounds["picks"] if entry.startswith(f"{variable} ")]
        return entries if self.grounds.get("has_policy", True) or not variable.startswith(PREFIX) else None


def _source(found: Seen) -> str | None:
    """Say what a coded rule is held against. An advisory or a site rule has None."""
    if found.rule not in RULES:
        return None
    names_variable = (found.source or "").startswith(PREFIX) and not _is_matrix(found)
    return found.source if names_variable else RULES[found.rule].source


def _is_matrix(found: Seen) -> bool:
    return found.rule in RULES and RULES[found.rule].source == _MATRIX


def _variable(found: Seen) -> str | None:
    """Name the policy's criteria that a finding rests on."""
    source = _source(found)
    if source is None:
        return found.rule
    if source == _MATRIX:
        return "fabric_matrix"
    return source if source == _ANY_VARIABLE or source.startswith(PREFIX) else None


class Cause:
    """One host in two reports. `blind` are the devices of which less is known now; None stands for the host."""

    def __init__(self, before: Judged, after: Judged, blind: set[str | None]) -> None:
        self._before, self._after, self._blind = before, after, blind

    @cached_property
    def _excluded(self) -> set[str]:
        return set(self._after.facts["excluded"]) - set(self._before.facts["excluded"])

    def card(self, found: Seen) -> str | None:
        """Return the card that a finding was of, or else the device that it named."""
        card = card_of(self._before.facts, found.device)
        return card["device"] if card else found.device

    def why_unseen(self, found: Seen) -> str | None:
        """Say why the finding's card or value was not looked at this time, if it was not."""
        device = self.card(found)
        card = card_of(self._after.facts, device)
        if device in self._excluded:
            return EXCLUDED
        was, named = card_of(self._before.facts, device), self._after.grounds.get("vendors", DEFAULT_VENDORS)
        dropped = set(self._before.grounds.get("vendors", DEFAULT_VENDORS)).difference(named)
        if vendor_of(was) in dropped if was else dropped and not device:
            return VENDOR_LEFT_OUT
        if card and (card["recovery"] or card["passed_through"]):
            return OUT_OF_SIGHT
        is_blind = not self._blind.isdisjoint((None, device, found.device))
        return UNREAD if is_blind or is_lost(*self._aspects(found)) else None

    def why_unjudged(self, found: Seen) -> str | None:
        """Say why a finding that went away does not count as fixed. None if it does."""
        if reason := self.why_unseen(found):
            return reason
        if found.label == "unknown":  # it is known now, unless nothing asks any more
            return POLICY_GONE if self._asks_less(found) else None
        if reason := self._why_dropped(found):
            return reason
        before, after = self._before, self._after
        if is_told := before.tells_criteria and after.tells_criteria:
            is_edited = before.criteria(found) != after.criteria(found)
        else:
            is_edited = before.in_words(found) != after.in_words(found) or self._knowledge_differs(found)
        if is_edited:
            return None if self._has_moved_on(found) else CRITERIA_CHANGED
        if found.device is None and self._excluded and not self.has_changed(found, narrowly=True):
            return EXCLUDED
        if _source(found) == "fabric_traffic":  # the facts do not show it
            return None
        # Without criteria an entry may have been edited unseen, so not just any change on the host will do.
        may_be_edited = bool(_source(found) and _variable(found)) and not is_told
        return None if self.has_changed(found, narrowly=may_be_edited) else HOST_UNCHANGED

    def why_uncounted(self, found: Seen) -> str | None:
        """Say why a finding about counters that went away does not count as fixed."""
        cards = [card_of(one.facts, found.device) for one in (self._before, self._after)]
        was_read, is_read = (sum(bool(port.get("counters")) for port in card["ports"]) if card else 0 for card in cards)
        if is_read < was_read:
            return UNREAD
        old, new = (one.criteria(found._replace(source="fabric_health")) for one in (self._before, self._after))
        return CRITERIA_CHANGED if old != new else None

    def _asks_less(self, found: Seen) -> bool:
        before, after = self._before, self._after
        if before.tells_criteria and after.tells_criteria:
            return bool(before.asked(found.device) - after.asked(found.device))
        return before.grounds.get("has_policy", False) and not after.grounds.get("has_policy", True)

    def _why_dropped(self, found: Seen) -> str | None:
        source, after = _source(found), self._after
        if source == "fabric_waivers":
            return WAIVER_CHANGED
        if not after.tells_criteria:
            return POLICY_GONE if after.in_words(found) is None else None
        if after.criteria(found):
            return None
        if source in (None, _BULLETINS):
            return RULE_GONE
        # The traffic test needs no variable.
        return POLICY_GONE if _variable(found) and source != "fabric_traffic" else None

    def _knowledge_differs(self, found: Seen) -> bool:
        old, new = self._before.knowledge["parts"], self._after.knowledge["parts"]
        kinds = _PARTS.get(_source(found), ())
        return any(
            (old[kind]["as_of"], old[kind]["origin"]) != (new[kind]["as_of"], new[kind]["origin"]) for kind in kinds
        )

    def _has_moved_on(self, found: Seen) -> bool:
        """Tell whether a new version explains the finding's going, though its criteria changed too."""
        if _is_matrix(found) and self._has_new_driver():
            return True
        if found.cure not in ("firmware", "driver", "kernel") or not self.has_changed(found, narrowly=True):
            return False
        card = card_of(self._after.facts, found.device)
        if found.cure == "firmware" and card:
            running = card["firmware"]["running"] or ""
            return running != found.actual and numbers(running)[-2:] >= numbers(found.expected or "")[-2:]
        return True

    def _aspects(self, found: Seen) -> tuple[object, object]:
        # Settings are read for the sake of VFs only while the card has no room for them.
        cure = "vf-identity" if (found.source, found.cure) == ("fabric_sriov", "nvconfig") else found.cure
        old, new = (aspect(one.facts, self.card(found), cure, self._excluded) for one in (self._before, self._after))
        return old, new

    def has_changed(self, found: Seen, narrowly: bool = False) -> bool:
        """Compare the finding's card and its host; or, narrowly, only what the finding's cure would change."""
        if narrowly and None not in (aspects := self._aspects(found)):
            return differs(*aspects) or (_is_matrix(found) and self._has_new_driver())
        return differs(
            *(surroundings(one.facts, self.card(found), self._excluded) for one in (self._before, self._after))
        )

    def _has_new_driver(self) -> bool:
        return differs(*(aspect(one.facts, None, "driver") for one in (self._before, self._after)))
