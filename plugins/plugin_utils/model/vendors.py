"""What checks and reports need to know of a card's vendor. The table of other makers is imported only for theirs."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from ...module_utils.model.selection import DEFAULT_VENDOR, board_of, vendor_of
from ...module_utils.model.versions import Firmware, numbers, parse_firmware

if TYPE_CHECKING:
    from collections.abc import Iterable

    from ...module_utils.model.facts import Adapter, Pf
    from ..parsing.values import Version
    from .report import StepDetails


class Traits(NamedTuple):
    """`driver` is how the names of its kernel modules begin."""

    name: str
    title: str
    driver: str
    driver_hint: str
    rdma_module: str
    has_psid: bool = False
    has_knowledge: bool = False  # the built-in matrix, bulletins and advisories speak of its cards
    has_stack: bool = False  # the facts under `driver`, and fabric_driver, are about its driver
    has_nvconfig: bool = False
    tells_stored: bool = False  # every card does, under every kernel
    vfs_need_identity: bool = False  # its VFs have no GUID until the PF gives them an address
    serves_plain_ethernet: bool = True  # servers often carry its cards without any use for RDMA

    def drives(self, pf: Pf) -> bool:
        return str(pf["driver"]).startswith(self.driver)


_NVIDIA = Traits(
    DEFAULT_VENDOR, "NVIDIA", "mlx", "mlx5_core (mlx4_core for ConnectX-3)", "mlx5_ib",
    has_psid=True, has_knowledge=True, has_stack=True, has_nvconfig=True, tells_stored=True, vfs_need_identity=True,
    serves_plain_ethernet=False,
)  # fmt: skip


@cache
def named(name: str) -> Traits:
    if name == _NVIDIA.name:
        return _NVIDIA
    from ...module_utils.model.makers import MAKERS

    maker = MAKERS[name]
    return Traits(name, maker.title, maker.driver, maker.driver, maker.rdma_module)


def of(card: Adapter) -> Traits:
    return named(vendor_of(card))


def with_stack(cards: Iterable[Adapter]) -> list[Adapter]:
    return [card for card in cards if of(card).has_stack]


def board(card: Adapter) -> str | None:
    return board_of(card)


def board_label(card: Adapter) -> str:
    return f"{'PSID' if of(card).has_psid else 'board'} {board(card) or 'unknown'}"


def step_details(card: Adapter) -> StepDetails:
    """Name a card's board in a firmware step."""
    if of(card).has_psid:
        return {"psid": card["psid"]}
    from ...module_utils.vendors.interface import pci_ids

    return {"psid": None, "vendor": card["vendor"], "board_id": card["board_id"], "pci_ids": pci_ids(card)}


def stored_bundle(card: Adapter) -> str | None:
    if of(card) is _NVIDIA:
        return None
    from ...module_utils.model import makers

    return makers.bundle(card, "stored")


def version(card: Adapter, text: str | None) -> Version | None:
    """Read a version as the card's vendor numbers them."""
    if of(card) is _NVIDIA:
        return parse_firmware(text)
    from ...module_utils.model import makers

    return makers.parse_version(vendor_of(card), text)


def are_comparable(one: Version, other: Version) -> bool:
    """Tell whether two versions are numbered alike, so that their order means something.

    NVIDIA's first number is the family's. Some of Broadcom's packages have two digits where its releases have three:
    36.11.73.00 beside 236.1.155.0, in tools/env_check.sh of ROCm/mori.
    """
    if isinstance(one, Firmware) or isinstance(other, Firmware):
        return isinstance(one, Firmware) and isinstance(other, Firmware) and one.major == other.major
    schemes = {(text.count("."), numbers(text) >= (100,)) for text in (str(one), str(other))}
    return len(schemes) == 1


def only_names_running(card: Adapter) -> bool:
    """Tell whether the driver names the stored package as running, though the card has not loaded it."""
    if of(card) is _NVIDIA or card["firmware"]["running"] != card["firmware"]["stored"]:
        return False
    from ...module_utils.model import makers

    return bool(makers.unloaded_component(card))


def is_pending(card: Adapter) -> bool:
    """Tell whether the flash is known to hold another image than the one that runs."""
    if of(card) is _NVIDIA:
        return card["firmware"]["stored"] not in (None, card["firmware"]["running"])
    from ...module_utils.model import makers

    return makers.is_pending(card)
