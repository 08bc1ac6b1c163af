"""Broadcom's and Intel's cards in a sos report."""

import pytest

from tests.unit import builders
from tests.unit.sos.reports import DEVLINK, LSPCI, modern
from tests.unit.sos.test_sos_audit import facts_of  # noqa: F401

ALL = {"fabric_vendors": ["nvidia", "broadcom", "intel"]}
CARDS = {
    "broadcom": ("14e4:1750", "bnxt_en", "218.1.202.0/pkg 218.1.220.0", "fw", "218.1.220.0"),
    "intel": ("8086:1592", "ice", "4.60 0x8001e8b2 1.3682.0", "fw.psid.api", "4.60"),
}


def with_card(vendor, has_devlink=True, taint=""):
    ids, module, printed, key, version = CARDS[vendor]
    files = modern()
    files[LSPCI] += f"\n5e:00.0 Ethernet controller [0200]: A card [{ids}]\n\tCapabilities: [60] Express (v2)\n"
    files[LSPCI] += f"\tKernel driver in use: {module}\n"
    files["proc/modules"] += f"{module} 1 0 - Live 0x0{taint}\n"
    files["sos_commands/networking/ip_-s_-d_link"] += (
        "3: ens2: <UP,LOWER_UP> mtu 1500\n    link/ether b0:26:28:00:00:01\n"
    )
    files["sos_commands/networking/ethtool_-i_ens2"] = (
        f"driver: {module}\nversion: 1.15.4\nfirmware-version: {printed}\nbus-info: 0000:5e:00.0\n"
    )
    if has_devlink:
        files[DEVLINK] += f"pci/0000:5e:00.0:\n  driver {module}\n  versions:\n      fixed:\n        board.id B-1\n"
        files[DEVLINK] += f"      running:\n        {key} {version}\n      stored:\n        {key} {version}\n"
    return files


@pytest.mark.parametrize("vendor", CARDS)
@pytest.mark.parametrize("has_devlink", [True, False])
def test_the_release_is_judged_from_devlink_or_else_from_ethtool(facts_of, vendor, has_devlink):  # noqa: F811
    facts, version = facts_of(with_card(vendor, has_devlink), **ALL), CARDS[vendor][-1]
    card = facts["adapters"][1]
    assert (card["vendor"], card["firmware"]["running"], card["psid"]) == (vendor, version, None)
    assert card["board_id"] == ("B-1" if has_devlink else None)
    entries = [{"vendor": vendor, "minimum": version.replace("8.", "9.").replace("4.", "5.")}]
    assert len(builders.findings(facts, "firmware-policy", **ALL, fabric_firmware=entries)) == 1
    assert builders.status(facts, **ALL) == "compliant"


@pytest.mark.parametrize(("taint", "version", "in_tree"), [("", None, True), (" (OE)", "1.15.4", False)])
def test_only_a_vendors_module_has_a_version(facts_of, taint, version, in_tree):  # noqa: F811
    card = facts_of(with_card("intel", taint=taint), **ALL)["adapters"][1]
    assert card["driver"] == {"name": "ice", "version": version, "in_tree": in_tree}
