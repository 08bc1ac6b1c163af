"""The PCIe settings in a host's facts."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, cast

from ....module_utils.resources.pcie import compare
from ....module_utils.resources.pcie.compare import ACS, ANY_BRIDGE, READ_REQUEST
from ....module_utils.resources.volatile import Reading, Values
from ...checks.unread import unread
from ...model.context import HostContext, card_of
from ...parsing.selectors import Undecided
from ..volatile_settings import Interruption, Options, Settings
from .rules import PCIE_POLICY

if TYPE_CHECKING:
    from collections.abc import Iterator

    from ....module_utils.base.machine import Data
    from ....module_utils.model import topic_facts as shapes
    from ....module_utils.model.facts import Adapter, Facts, GpuBridge, Pf
    from ....module_utils.model.journal_entries import SettingsOfPf
    from ....module_utils.model.topic_facts import BootProfiles
    from ....module_utils.model.words import Redirection
    from ...model.findings import Finding
    from ...model.policy import Policy

_DEFAULT_SIZE = 512  # of the PCI Express specification


class PcieSettings(Settings):
    name = "pcie"
    kind = compare.KIND
    rule = PCIE_POLICY
    module = "pcie_settings"
    options = compare.OPTIONS
    example = "{family: connectx7, max_read_request: 4096, acs_redirect: false}"
    heading = "PCIe settings."

    def summarize(self, new: Values) -> list[str]:
        """Each PF has bridges of its own."""
        return [words.partition(" at ")[0] for words in super().summarize(new)]

    def read_options(self, options: Data) -> Values:
        return compare.read(options)

    def for_pf(self, facts: Facts, card: Adapter, pf: Pf, wanted: Values) -> Values:
        if card["virtual"]:  # both settings are the hypervisor's
            return {}
        settings = facts["pcie_settings"]
        return compare.for_bridges(wanted, settings["bridges_to_gpus"].get(pf["address"]) if settings else None)

    def goals(self, policy: Policy, facts: Facts) -> Iterator[tuple[str, SettingsOfPf | Undecided]]:
        """Cards share the bridge above a GPU, so their entries must agree on it."""
        goals = list(super().goals(policy, facts))
        demands = {address: compare.acs_in(goal["values"]) for address, goal in goals if isinstance(goal, dict)}
        pairs = {pair for own in demands.values() for pair in own.items()}
        disputed = {bridge for bridge, word in pairs if word == "on" and (bridge, "off") in pairs} - {"*"}
        for address, goal in goals:
            if shared := sorted(disputed.intersection(demands.get(address, ()))):
                yield (
                    address,
                    Undecided(f"it shares the bridge {shared[0]} with a PF whose acs_redirect is the opposite"),
                )
            else:
                yield address, goal

    def running(self, facts: Facts, address: str) -> Reading:
        return compare.running(facts["pcie_settings"], address) if facts["pcie_settings"] else {}

    def profiles(self, facts: Facts) -> BootProfiles | None:
        return facts["pcie_settings"]["profiles"] if facts["pcie_settings"] else None

    def unread(self, host: HostContext, address: str, name: str) -> Finding:
        if name == READ_REQUEST:
            return unread(host, "The read request size", ["pci-config"], address)
        if name == ANY_BRIDGE:
            found = unread(host, "The PCIe path between the card and the GPUs", [], address)
            return replace(found, remedy="Audit the host itself, or take a new recording with snapshot.yml.")
        return unread(host, "The bridge's ACS", ["pci-config"], name.removeprefix(ACS))

    def blocker(self, host: HostContext, address: str, new: Values) -> str | None:
        settings, card = host.facts["pcie_settings"], card_of(host.facts, address)
        return compare.blocker(settings, host.system, card["family"], new) if settings and card else None

    def interruption(self, host: HostContext, address: str, new: Values) -> Interruption | None:
        usage, card = host.facts["usage"], card_of(host.facts, address)
        uses = usage["cards"].get(card["device"], []) if usage and card else []
        if any(use["kind"] in ("process", "container") for use in uses):
            return Interruption("Programs use the card, and these settings are not known to be safe to change then.")
        return None

    def after_loss(self, host: HostContext, address: str, restarted: bool) -> Values:
        """A reset keeps the configuration space. At boot, a kernel with an IOMMU turns redirection on."""
        settings = host.facts["pcie_settings"]
        if not (restarted and settings):
            return {}
        bridges = settings["acs_redirect"] if host.system["iommu"]["mode"] != "disabled" else ()
        return {READ_REQUEST: str(_DEFAULT_SIZE), **{f"{ACS}{bridge}": "on" for bridge in bridges}}

    def with_values(self, facts: Facts, address: str, new: Values) -> Facts:
        old = facts["pcie_settings"]
        if not old:
            return facts
        acs, sizes = cast("dict[str, Redirection]", compare.acs_in(new)), dict(old["max_read_request"])
        if READ_REQUEST in new and sizes.get(address):
            sizes[address] = int(new[READ_REQUEST])
        states = {bridge: word and acs.get(bridge, word) for bridge, word in old["acs_redirect"].items()}
        settings: shapes.PcieSettings = {**old, "max_read_request": sizes, "acs_redirect": states}
        bridges: list[GpuBridge] = [
            {**one, "redirects": acs[one["address"]] != "off"} if one["address"] in acs else one
            for one in facts["gpu_bridges"]
        ]
        return {**facts, "pcie_settings": settings, "gpu_bridges": bridges}

    def with_profiles(self, facts: Facts, profiles: BootProfiles) -> Facts:
        settings = facts["pcie_settings"]
        return {**facts, "pcie_settings": {**settings, "profiles": profiles}} if settings else facts

    def proposal(self, facts: Facts, card: Adapter, pf: Pf) -> Options | None:
        settings = facts["pcie_settings"]
        size = settings["max_read_request"].get(pf["address"]) if settings else None
        if not (settings and size):
            return None
        states = {settings["acs_redirect"][bridge] for bridge in settings["bridges_to_gpus"][pf["address"]] or ()}
        sizes = {} if size == _DEFAULT_SIZE else {"max_read_request": size}
        return {**sizes, **({"acs_redirect": False} if states == {"off"} else {})}
