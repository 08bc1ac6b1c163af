"""The PFs of a host that fabric_sriov governs, each with what is wanted of it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from ....module_utils.facts.pci import GUEST_DRIVERS
from ....module_utils.model.addresses import is_assigned, pci_order
from ....module_utils.resources.sriov import ports, profiles
from ....module_utils.resources.sriov.compare import Comparison, compare
from ....module_utils.resources.sriov.differences import COUNT
from ....module_utils.resources.sriov.ports import Port
from ....module_utils.resources.sriov.wanted import Wanted
from ....module_utils.vendors.nvidia import nvconfig
from ...model.card_settings import CardSettings, NvconfigEntries
from ...model.context import HostContext, card_of
from ...parsing.selectors import Undecided, choose
from . import policy
from .policy import Range, SriovEntry

if TYPE_CHECKING:
    from ....module_utils.model.facts import Nic, Settings
    from ....module_utils.model.topic_facts import StoredPf


Column = Literal["current", "next_boot"]
_REFUSED = "Failed to enable SR-IOV"
_NO_ROOM = (
    "PCI resources: mlx4 asked for VFs at boot, and the kernel's PCI layer refused. Boot with pci=realloc. "
    "If that does not help, turn on SR-IOV and decoding above 4 GiB in the BIOS."
)


@dataclass(frozen=True)
class ManagedPf:
    host: HostContext
    card: Nic
    port: Port
    wanted: Wanted

    @cached_property
    def comparison(self) -> Comparison:
        found = compare(self.port, self.wanted, self.host.facts["vf_persistence"], self.host.system["stateless"])
        if not self.was_refused_at_boot:
            return found
        differences = [one._replace(blocker=_NO_ROOM) if one.name == COUNT else one for one in found.differences]
        return found._replace(differences=differences)

    @property
    def was_refused_at_boot(self) -> bool:
        """Whether mlx4 has its count already, and the kernel's PCI layer would not make the VFs."""
        lines = (one for one in self.host.facts["kernel_log"]["matches"] if one["boot"] == "current")
        refusals = (one for one in lines if one["device"] == self.port.address and _REFUSED in one["line"])
        return self.port.is_mlx4 and not self.port.vfs and any(refusals)

    @property
    def exceeds_firmware(self) -> bool:
        """Whether the count needs firmware settings that mstconfig can change."""
        total = self.port.pf["total_vfs"] or 0
        return self.port.pf["driver"] == ports.MLX5 and (self.wanted.vfs or 0) > total

    @property
    def stored(self) -> StoredPf | None:
        """What is on the host to bring the PF's VFs back."""
        return profiles.stored(self.host.facts["vf_persistence"], self.port.address)

    @property
    def _settings(self) -> Settings | None:
        adapter = card_of(self.host.facts, self.card["device"])
        return adapter["nvconfig"] if adapter else None

    def setting(self, name: str, column: Column) -> int | None:
        """Return one of the card's firmware settings, `current` or at the `next_boot`, if it was read."""
        values = (self._settings or {}).get(name)
        value = values[column] if values else None
        return None if value is None else _amount(value)

    @property
    def needed_settings(self) -> dict[str, int]:
        return {"SRIOV_EN": 1, "NUM_OF_VFS": self.wanted.vfs or 0}

    @property
    def settings_blocker(self) -> str | None:
        """For a PF that exceeds its firmware, say why changing the card's settings is no way to its VFs."""
        count, total = self.wanted.vfs, self.port.pf["total_vfs"] or 0
        needed, site = self.needed_settings, self._site_settings()
        if all((self.setting(name, "current") or 0) >= least for name, least in needed.items()):
            return (
                f"BIOS or kernel: the firmware allows {count} VFs, and the kernel sees room for {total}. "
                "Enable SR-IOV and ARI in the BIOS, and reboot so that the kernel reads the card anew."
            )
        lead = f"Firmware: the PF allows {total} VFs, not {count}"
        for name, least in needed.items():
            if name in site and _amount(site[name]) < least:
                return f"{lead}, and fabric_nvconfig sets {name} to {site[name]}. Change it, or fabric_sriov."
        if self._settings is None:
            return f"{lead}, and the card's settings could not be read. Check that mstconfig works, as root."
        if not all(name in self._settings for name in needed):
            return f"{lead}, and the card has no SRIOV_EN or no NUM_OF_VFS to set. Ask for fewer."
        return None

    def _site_settings(self) -> CardSettings:
        try:
            entry = choose(self.host.policy.of(NvconfigEntries) or (), self.card)
        except Undecided:
            return {}
        return {name.upper(): value for name, value in entry.settings.items()} if entry else {}


def _amount(value: object) -> int:
    formatted = nvconfig.format_value(value)
    return int(formatted) if formatted.isdecimal() else 0


def pfs(host: HostContext) -> tuple[list[ManagedPf], dict[str, Undecided]]:
    """Return the managed PFs, and by address those for which the policy does not decide."""
    chosen: list[tuple[Nic, Port, SriovEntry]] = []
    undecided: dict[str, Undecided] = {}
    for card, entries in _cards(host) if policy.entries(host.policy) else ():
        for port in ports.of_card(card):
            try:
                entry = choose(entries, card, port.pf) if port.pf["driver"] not in GUEST_DRIVERS else None
            except Undecided as problem:
                undecided[port.address] = problem
                continue
            if entry:
                chosen.append((card, port, entry))
    starts = _block_starts(host, [(port, entry.range) for _card, port, entry in chosen if entry.range])
    managed = []
    for card, port, entry in chosen:
        if not entry.range:
            managed.append(ManagedPf(host, card, port, entry.wanted))
        elif port.address in starts:
            managed.append(ManagedPf(host, card, port, entry.wanted._replace(identity={"first": starts[port.address]})))
        else:
            undecided[port.address] = Undecided("its range has no block left for this PF; raise pfs_per_host")
    return managed, undecided


def _cards(host: HostContext) -> Iterator[tuple[Nic, list[SriovEntry]]]:
    for adapter in host.adapters:
        if not (adapter["virtual"] or adapter["recovery"]):
            yield adapter, list(policy.entries(host.policy))
    by_device = [entry for entry in policy.entries(host.policy) if entry.takes_any_nic]
    for nic in host.facts["other_nics"] or []:
        yield nic, by_device


def _block_starts(host: HostContext, users: list[tuple[Port, Range]]) -> dict[str, str]:
    """Deal out blocks in PCI order. A PF keeps the one that it uses, so that a new or a dead card moves nobody."""
    starts: dict[str, str] = {}
    users = sorted(users, key=lambda user: pci_order(user[0].address))
    for port, share in users:
        block = share.block_of(_addresses_used(host, port))
        if block is not None and share.block(block) not in starts.values():
            starts[port.address] = share.block(block)
    for port, share in users:
        free = (start for start in map(share.block, range(share.pfs_per_host)) if start not in starts.values())
        if port.address not in starts and (start := next(free, None)):
            starts[port.address] = start
    return starts


def _addresses_used(host: HostContext, port: Port) -> list[str]:
    stored = profiles.stored(host.facts["vf_persistence"], port.address)
    profile = stored["profile"] if stored else ""
    present = [vf[name] or "" for vf in port.vfs for name in port.identity_names if is_assigned(vf[name])]
    return [*re.findall(r"^vf \d+ (?:mac|node_guid) ([0-9a-f]{2}(?::[0-9a-f]{2})+)$", profile, re.MULTILINE), *present]
