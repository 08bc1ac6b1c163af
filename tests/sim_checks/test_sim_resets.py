"""The real mstfwreset on a software card, and the stand-in held to it."""

import pytest

from ansible_collections.rdma.fabric.plugins.module_utils.tools import mstfwreset
from tests.sim import Card, Fault, Fleet, Host, Pf, Port, Vf, releases

OLD, NEW = "16.28.2006", "16.35.4030"
LEVEL_3 = "--level 3 --type 0"
slow = pytest.mark.slow


def pending(**fields):
    return Card("connectx5", OLD, **{"stored": NEW, "vfs": 1, "next_nvconfig": {"NUM_OF_VFS": 4}, **fields})


def case(name, card, options, expected, marks=(), **host):
    return pytest.param(Host(cards=[card], **host), options, expected, id=name, marks=marks)


# expected: the exit status, the running firmware, NUM_OF_VFS in effect, and how many VFs are left.
DONE, UNTOUCHED, ONLY_VFS_LOST = (0, NEW, 4, 0), (1, OLD, 8, 1), (1, OLD, 8, 0)
CASES = [
    case("by-tool", pending(vfs=[Vf(holder="guest")], ports=[Port(down_after_activation=True), Port()]), LEVEL_3, DONE),
    case("by-driver", pending(reset_syncs=[0, 1, 2]), "--level 3 --sync 1", (0, NEW, 4, 1)),
    case("live", pending(reset_levels=[0, 3, 4]), "--level 0", (0, NEW, 8, 1)),
    case("guest", pending(), LEVEL_3, UNTOUCHED, guest=True),
    case("no-such-level", pending(reset_levels=[4]), LEVEL_3, UNTOUCHED, slow),
    case("opensm", pending(), LEVEL_3, UNTOUCHED, slow, processes=["opensm"]),
    case("vfio", pending(pfs=[Pf(), Pf(holder="guest")]), LEVEL_3, ONLY_VFS_LOST, slow),
    case("stuck", pending(reset_handshake_stuck=True), LEVEL_3, ONLY_VFS_LOST, slow),
    case("multi-host", pending(multi_host=True), LEVEL_3, ONLY_VFS_LOST, slow),
    case("power-cycle", pending(power_cycle_settings=["NUM_OF_VFS"]), LEVEL_3, ONLY_VFS_LOST, slow),
    case("no-effect", pending(), LEVEL_3, (0, OLD, 8, 0), slow, faults=[Fault("mstfwreset", "no-effect")]),
    case("late-failure", pending(), LEVEL_3, ONLY_VFS_LOST, faults=[Fault("mstfwreset", "late-failure")]),
]


@pytest.fixture
def both(tmp_path, mstflint):
    """Run the real tool on a host, and the stand-in on its twin. They must agree; return what was seen."""
    with Fleet(tmp_path) as fleet:

        def run(host, options, look=_reset):
            twin = host.but(mstflint=releases.STAND_IN, tool_version=releases.version(mstflint))
            real, stand_in = (look(fleet.add(each), options) for each in (host.but(), twin))
            assert stand_in == real
            return real

        yield run


def _query(node, options):
    done = node.run(f"mstfwreset -d 0000:3b:00.0 {options} query")
    return done.returncode, mstfwreset.parse_query(done.stdout)


def _reset(node, options):
    done = node.run(f"mstfwreset -d 0000:3b:00.0 {options} -y reset")
    said, host = mstfwreset.parse_reset(done.stdout), node.state
    (card,) = host.cards
    return {
        "result": (done.returncode, card.firmware, card.nvconfig["NUM_OF_VFS"], len(card.pfs[0].vfs)),
        "said": said._replace(error=said.error and said.error[:24]),
        "drivers": [pf.driver for pf in card.pfs],
        "ports": [port.up for port in card.all_ports],
        "stuck": card.reset_handshake_stuck,
        "resets": [(reset.level, reset.sync, reset.worked) for reset in host.resets],
        "disruptions": host.disruptions,
        "changes": node.changes(),
    }


@pytest.mark.parametrize(("host", "options", "expected"), CASES)
def test_the_stand_in_resets_as_the_real_tool_does(both, host, options, expected):
    assert both(host, options)["result"] == expected


@slow
@pytest.mark.parametrize(
    "card",
    [Card(reset_syncs=[0]), Card(reset_syncs=[1, 2]), Card(reset_syncs=[2]), Card(reset_levels=[]), Card("bluefield2")],
    ids=["by-tool", "by-driver", "hot", "none", "bluefield"],
)
def test_the_stand_in_offers_what_the_real_tool_does(both, card):
    status, support = both(Host(cards=[card]), "", look=_query)
    levels = [level for level in support.levels.supported if level != 1]  # that one is for a BlueField's Arm
    assert (status, levels) == (int(not card.reset_levels), card.reset_levels)


@slow
def test_only_the_new_release_finds_a_second_slot(both, mstflint):
    seen = both(Host(cards=[pending(socket_direct="0001:81:00.0")]), LEVEL_3)
    assert seen["result"] == (DONE if mstflint == releases.NEW else ONLY_VFS_LOST)


@slow
def test_only_the_new_release_leaves_a_bluefield_to_its_driver(both, mstflint):
    seen = both(Host(cards=[Card("bluefield2", "24.35.1012", stored="24.39.1002")]), LEVEL_3)
    assert seen["resets"] == [(3, int(mstflint == releases.NEW), True)]


def test_it_is_the_link_that_resets_the_card(tmp_path, mstflint):
    """With a setpci that writes nothing, the real tool does all the rest, and finds that the firmware ran on."""
    reads_only = '#!/bin/sh\ncase "$3" in *=*) ;; *) exec /.sim/usr/bin/setpci "$@" ;; esac\n'
    with Fleet(tmp_path) as fleet:
        node = fleet.add(Host(cards=[pending()], without=["setpci"], programs={"setpci": reads_only}))
        seen = _reset(node, LEVEL_3)
    assert (seen["result"], seen["resets"]) == (ONLY_VFS_LOST, [])
    assert seen["said"].error.startswith("Firmware reset failed")
