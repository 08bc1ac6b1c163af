"""A source that fails costs only the values that it alone gives, and the facts say why."""

import pytest

from tests.fuzz import outputs
from tests.sim import Card, Driver, Fault, Fleet, Host, Vf

CARD = "0000:3b:00.0"
OPTIONS = {"log_signatures": ["a fault"]}
HOST = Host(
    "node",
    [Card(ports=1, stored="22.48.1000", security="secure-fw", vfs=[Vf(mac="02:11:22:33:44:55")])],
    driver=Driver("mlnx_ofed", "5.8-3.0.7.0"),
    log=["a fault"],
    previous_log=["a fault"],
)
ALONE_GIVES = {
    "mstflint": {"security"},
    "mstconfig": {"nvconfig"},
    "devlink": set(),
    "ip": {"vf_mac"},
    "ofed_info": {"installed"},
    "dmesg": set(),
    "journalctl": {"previous_log"},
}
GAP_KINDS = {"missing": "missing", "denied": "denied", "crash": "failed", "fail": "failed", "say": "failed"}


@pytest.fixture
def fleet(tmp_path):
    with Fleet(tmp_path) as made:
        yield made


def look(node, become=True, **options):
    """Return the names of the values that are null, and the gaps. A value that is there must be the true one."""
    found = node.module("hca_facts", OPTIONS | options, become=become)["ansible_facts"]["hca"]
    (adapter,), (card,) = found["adapters"], node.cards
    boots = {match["boot"] for match in found["kernel_log"]["matches"]}
    read_and_true = {
        "running": (adapter["firmware"]["running"], card.firmware),
        "stored": (adapter["firmware"]["stored"], card.stored),
        "psid": (adapter["psid"], card.psid),
        "serial_number": (adapter["serial_number"], card.serial),
        "security": (adapter["security"], ["secure-fw"]),
        "nvconfig": (adapter["nvconfig"] and adapter["nvconfig"]["NUM_OF_VFS"]["current"], "8"),
        "vf_mac": (adapter["vfs"][0]["mac"], card.pfs[0].vfs[0].mac),
        "installed": (found["driver"]["installed"] and found["driver"]["installed"][:9], "5.8-3.0.7"),
        "loaded": (found["driver"]["loaded"], "5.8-3.0.7"),
        "current_log": ("current" in boots or None, True),
        "previous_log": ("previous" in boots or None, True),
    }
    assert all(read in (None, true) for read, true in read_and_true.values()), read_and_true
    return {name for name, (read, _true) in read_and_true.items() if read is None}, found["gaps"]


def gaps_of(tool, gaps):
    return [gap for gap in gaps if gap["source"].startswith(tool)]


def test_a_sound_host_has_no_gap(fleet):
    assert look(fleet.add(HOST)) == (set(), [])


@pytest.mark.parametrize(
    "kind", ["missing", "crash", *(pytest.param(kind, marks=pytest.mark.slow) for kind in ("denied", "fail", "say"))]
)
@pytest.mark.parametrize(
    "tools",
    [("mstflint", "dmesg", "ip"), ("mstconfig", "devlink", "journalctl", "ofed_info")],
    ids=["mstflint-dmesg-ip", "mstconfig-devlink-journalctl-ofed_info"],
)
def test_tools_that_fail(fleet, tools, kind):
    """No tool of a group can stand in for another, so one run shows what each one costs."""
    faults = [Fault(tool, kind, message="-- nonsense" if kind == "say" else None) for tool in tools]
    lost, gaps = look(fleet.add(HOST.but(faults=faults)))
    if kind == "missing":  # then the module on disk tells what is installed
        tools = [tool for tool in tools if tool != "ofed_info"]
    assert lost == set().union(*(ALONE_GIVES[tool] for tool in tools))
    for tool in tools:
        if (tool, kind) == ("dmesg", "say"):  # any text is a log
            continue
        (gap,) = gaps_of(tool, gaps)
        assert tool in gap["detail"]
        # mstconfig says the same whatever keeps it from a card.
        assert gap["kind"] == ("failed" if (tool, kind) == ("mstconfig", "denied") else GAP_KINDS[kind])


def test_every_tool_hangs(fleet):
    lost, gaps = look(fleet.add(HOST.but(faults=[Fault(tool, "hang") for tool in ALONE_GIVES])), time_limit=0.5)
    assert lost - {"serial_number"} == {"stored", "current_log"}.union(*ALONE_GIVES.values())
    for tool in ALONE_GIVES:
        assert {(gap["kind"], gap["detail"]) for gap in gaps_of(tool, gaps)} == {
            ("timed-out", f"{tool} gave no answer in 0.5 s")
        }


@pytest.mark.oldest
def test_without_root(fleet):
    lost, gaps = look(fleet.add(HOST.but(user="ops")), become=False)
    assert lost == {"serial_number", "security", "nvconfig", "current_log", "previous_log"}
    assert {gap["source"] for gap in gaps if gap["kind"] == "denied"} >= {"vpd", "mstflint", "dmesg", "journalctl"}


def test_under_lockdown(fleet):
    lost, gaps = look(fleet.add(HOST.but(lockdown="integrity")))
    assert lost == {"security", "nvconfig"}
    assert [(gap["source"], gap["device"], gap["kind"]) for gap in gaps] == [
        ("mstconfig", CARD, "denied"),
        ("mstflint", CARD, "denied"),
    ]


def test_a_held_semaphore_is_waited_for(fleet):
    assert look(fleet.add(HOST.but(faults=[Fault("mstflint", "semaphore", times=1)]))) == (set(), [])


def test_the_twin_is_asked_where_one_tool_does_not_know_the_card(fleet):
    old = "#!/bin/sh\necho '-E- Unsupported device'; exit 1"
    assert look(fleet.add(HOST.but(mft=True, programs={"mstflint": old, "mstconfig": old}))) == (set(), [])


def test_answers_in_part_are_used_and_noted(fleet):
    settings = Fault("mstconfig", "say", message=outputs.MSTCONFIG_IN_PART, status=3)
    vfs = Fault("ip", "say", message=outputs.IP_LINK_TEXT)
    card = HOST.cards[0].but(vfs=[Vf(mac="02:00:00:00:00:01"), Vf(), Vf()])
    lost, gaps = look(fleet.add(HOST.but(cards=[card], faults=[settings, vfs])))
    assert lost == set()
    assert [gap["detail"] for gap in gaps] == ["ip listed 2 of 3 VFs", "Failed to query some of the TLVs:"]
