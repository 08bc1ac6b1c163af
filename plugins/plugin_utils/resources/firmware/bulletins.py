"""The findings of the security bulletins that cover a card, and whether the card meets their condition."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ....module_utils.model import families
from ....module_utils.model.versions import Firmware
from ....module_utils.tools.mst_names import FLINT
from ...knowledge.bulletins import Bulletin, Exposure
from ...model.context import HostContext
from ...model.findings import BulletinDetails, Finding
from . import rules
from .remedies import flash, maker

if TYPE_CHECKING:
    from ....module_utils.model.facts import Adapter, Facts

VF_CONDITION = "The vendor says that without VFs, or without untrusted tenants, only privileged users can reach this."
EXPOSURE = {
    True: "The card has VFs, so it is exposed.",
    False: "The card has no VFs.",
    None: "Whether the card has VFs cannot be seen from here.",
}


def is_exposed(facts: Facts, adapter: Adapter, bulletin: Bulletin) -> bool | None:
    """Tell whether a card meets the vendor's condition. None if there is no condition, or the facts do not show it."""
    if not bulletin.exposure:
        return None
    if adapter["virtual"] or adapter["vfs"] or any(pf["num_vfs"] for pf in adapter["pfs"]):
        return True
    # A BlueField's own cores do not see the VFs of its host, and a host does not see those of a guest's function.
    may_be_dpu = str(adapter["family"]).startswith("bluefield") and facts["system"]["architecture"] == "aarch64"
    is_lent = any("vfio" in str(pf["driver"]) for pf in adapter["pfs"])
    is_unread = any(gap["source"] == "sos.vfs" for gap in facts["gaps"]) or any(
        pf["total_vfs"] and pf["num_vfs"] is None for pf in adapter["pfs"]
    )
    return None if may_be_dpu or is_lent or is_unread else False


def findings(
    host: HostContext, adapter: Adapter, running: Firmware, exposures: Sequence[Exposure]
) -> Iterator[Finding]:
    yield from (_vulnerable(host, adapter, running, one) for one in exposures if one.certain)
    if doubtful := [one for one in exposures if not one.certain]:
        yield _unplaced(adapter, running, doubtful)


def _vulnerable(host: HostContext, adapter: Adapter, running: Firmware, exposure: Exposure) -> Finding:
    family, bulletin, own_fix = adapter["family"], exposure.bulletin, exposure.fix
    score, exposed = bulletin.score(family), is_exposed(host.facts, adapter, bulletin)
    message = f"{families.title(family)} firmware {running} has {', '.join(bulletin.advisories)} "
    message += f"(CVSS {score}): {bulletin.effect}."
    if own_fix and own_fix < running:
        message += f" This build is older than the fix, {own_fix}, in spite of its number."
    if bulletin.exposure:
        message += f" {VF_CONDITION} {EXPOSURE[exposed]}"
    found = rules.FIRMWARE_VULNERABLE.finding(
        adapter["device"],
        message,
        flash(adapter, f"firmware with the fix (the nearest is {exposure.full_fix})")
        if own_fix
        else "No fixed firmware is public, so flashing will not help. Ask the vendor.",
        expected=own_fix,
        actual=running,
        severity=bulletin.severity,
        cure="firmware" if own_fix else "none-known",
        source=bulletin.source,
        advisory=bulletin.advisories[0],
    )
    return replace(found, bulletin=BulletinDetails(bulletin.advisories, score, bulletin.exposure, exposed))


def _unplaced(adapter: Adapter, running: Firmware, exposures: Sequence[Exposure]) -> Finding:
    names = ", ".join(name for one in exposures for name in one.bulletin.advisories)
    fix = max(one.fix or running for one in exposures)
    could_tell = not (adapter["build_date"] or adapter["virtual"])
    ask = f"Check that {FLINT} can query the card, which gives its build date. Or ask" if could_tell else "Ask"
    return rules.FIRMWARE_BUILD_UNKNOWN.finding(
        adapter["device"],
        f"{families.title(adapter['family'])} firmware {running} is not one of the vendor's known builds, and nothing "
        f"shows that it was built after {fix}. It may have {names}.",
        f"{ask} {maker(adapter['psid']) or 'its supplier'} which of the vendor's builds it is based on, and give that "
        "as based_on in a builds file of fabric_knowledge.",
        expected=fix,
        actual=running,
        source=exposures[-1].bulletin.source,
    )
