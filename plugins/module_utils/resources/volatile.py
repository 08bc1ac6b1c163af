"""Settings of a PF that are in effect at once and lost at a reset: their values, their profile, and the comparison.

A setting is a name and a word, as on a line of the profile: `pfc` and `3,4`, or `dscp 26` and `3`.
"""

import re
from typing import TYPE_CHECKING, Callable, Dict, List, Mapping, NamedTuple, Optional

from ..base.errors import Refused
from .boot_unit import NOTICE, BootUnit

if TYPE_CHECKING:
    from ..model.journal_entries import SettingsOfPf
    from ..model.topic_facts import BootProfiles

Values = Dict[str, str]
# The running values. One that is None or absent was not read.
Reading = Mapping[str, Optional[str]]


class Kind(NamedTuple):
    """`line` is a regular expression for any setting with its value. `describe` puts some in words."""

    unit: BootUnit
    line: str
    describe: Callable[[Values], List[str]]


def goal_of(values: Values, persist: bool) -> "SettingsOfPf":
    profile = NOTICE + "".join(f"{name} {values[name]}\n" for name in sorted(values))
    return {"values": values, "profile": profile if persist and values else None}


def values_in(profile: str) -> Values:
    lines = (line.rpartition(" ") for line in profile.splitlines() if not line.startswith("#"))
    return {name: word for name, _blank, word in lines if name}


def number(value: object, what: str, highest: int) -> int:
    """Read a number as a policy or a task gives it."""
    if not re.fullmatch(r"[0-9]{1,5}", str(value).strip()) or int(str(value)) > highest:
        raise Refused(f"{value!r} is not {what}. Give a number from 0 to {highest}.")
    return int(str(value))


class Comparison(NamedTuple):
    """`old` has the running values that differ from the goal's. `is_kept` says that the next boot is as wanted."""

    kind: Kind
    goal: "SettingsOfPf"
    old: Values
    unread: List[str]
    profile: Optional[str]
    is_kept: bool
    can_store: bool

    @property
    def new(self) -> Values:
        return {name: self.goal["values"][name] for name in self.old}

    @property
    def stores(self) -> bool:
        return self.can_store and not self.is_kept

    @property
    def differs(self) -> bool:
        return bool(self.old or self.stores)

    @property
    def old_text(self) -> str:
        boot = "nothing restored at boot" if self.profile is None else "other files for the next boot"
        return "; ".join(self.kind.describe(self.old) or [boot])

    @property
    def new_text(self) -> str:
        boot = "nothing restored at boot" if self.goal["profile"] is None else "restored at boot"
        return "; ".join(self.kind.describe(self.new) or [boot])


def compare(
    kind: Kind, address: str, goal: "SettingsOfPf", running: Reading, profiles: "BootProfiles", stateless: bool
) -> Comparison:
    stored = profiles["pfs"].get(address)
    now = {name: running.get(name) for name in sorted(goal["values"])}
    return Comparison(
        kind,
        goal,
        old={name: word for name, word in now.items() if word is not None and word != goal["values"][name]},
        unread=[name for name, word in now.items() if word is None],
        profile=stored["profile"] if stored else None,
        is_kept=stored == kind.unit.as_stored(address, goal["profile"]),
        can_store=profiles["systemd"] and not stateless,
    )
