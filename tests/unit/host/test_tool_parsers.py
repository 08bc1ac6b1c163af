"""The parsers of the tools that an audit reads."""

import pytest

from ansible_collections.rdma.fabric.plugins.module_utils.tools import (
    devlink,
    ip,
    ip_routes,
    kernel_log,
    mstconfig,
    mstflint,
    ofed_info,
    verbs,
    vpd,
)
from ansible_collections.rdma.fabric.plugins.module_utils.vendors.nvidia import nvconfig
from tests.fuzz import outputs

HANDLE = "pci/0000:3b:00.0"


def test_a_query_tells_flash_from_running():
    assert mstflint.parse_query(outputs.FLINT_FS4) == mstflint.Query(
        image_type="FS4",
        stored="22.43.8002",
        running="22.39.0012",
        psid="SIM_0000000359",
        original_psid=None,
        build_date="2025-02-03",
        part_number="SIM-CX6DX_Ax",
        description="Adapter card: 100GbE; dual-port",
        device_id=None,
        base_address="00:02:c9:aa:bb:00",
        security=["secure-fw", "dev"],
        update_method="fw_ctrl",
        error=None,
    )


def test_a_query_by_an_old_tool():
    card = mstflint.parse_query(outputs.FLINT_FS3)
    assert (card.stored, card.running, card.original_psid) == ("10.14.1100", None, "OEM0000000001")
    assert (card.description, card.security, card.base_address) == (None, None, "00:02:c9:03:00:aa:bb:00")


def test_an_ethernet_only_connectx3_is_known_by_its_mac():
    card = mstflint.parse_query(outputs.FLINT_FS2)
    assert (card.device_id, card.base_address, card.description) == (4099, "00:02:c9:aa:bb:10", None)


def test_an_error_is_found_behind_a_prompt_and_not_inside_a_part_number():
    assert mstflint.parse_burn(outputs.FLINT_BURN).error == "Aborted by user"
    assert mstflint.parse_query("Part Number:           SIM-E-100G\n").error is None


def test_settings_are_pending_by_their_columns_and_not_by_the_star():
    card = mstconfig.parse_query(outputs.MSTCONFIG)
    assert (card.device_type, card.part_number, card.error) == ("ConnectX5", "SIM-CX5_Ax", None)
    assert card.settings["NUM_OF_VFS"] == {"default": "0", "current": "8", "next_boot": "8"}
    assert mstconfig.pending(card.settings) == ["SRIOV_EN"]


def test_the_groups_that_could_not_be_read_are_no_setting():
    card = mstconfig.parse_query(outputs.MSTCONFIG_IN_PART)
    assert card.settings == mstconfig.parse_query(outputs.MSTCONFIG).settings
    assert card.error == "Failed to query some of the TLVs:"


@pytest.mark.parametrize(("names", "values"), [(36, 16), (44, 16), (44, 20), (48, 33)])
@pytest.mark.parametrize("columns", [["Next Boot"], ["Default", "Current", "Next Boot"]])
@pytest.mark.parametrize("excess", [-1, 0, 1, 5])
@pytest.mark.parametrize("value", ["6900", "False(0)"])
def test_a_name_that_runs_into_its_value(names, values, columns, excess, value):
    long_name = "SIM_".ljust(names + excess - 1, "X") + "1"
    rows = [f"{'':8}{name:{names}}{value.ljust(values) * len(columns)}" for name in ("SHORT", long_name)]
    settings = mstconfig.parse_query("\n".join([f"Configurations:   {'  '.join(columns)}", *rows])).settings
    assert list(settings) == ["SHORT", long_name]
    assert settings[long_name] == settings["SHORT"] and settings[long_name]["next_boot"] == value


def test_values_that_run_into_each_other():
    row = f"{'':9}{'MODE':36}DEVICE_DEFAUL(0)DEVICE_DEFAUL(0){'OFF(1)':16}"
    assert list(mstconfig.parse_query(row).settings["MODE"].values()) == ["DEVICE_DEFAUL(0)"] * 2 + ["OFF(1)"]


def test_a_value_with_more_digits_than_python_converts():
    assert not nvconfig.same(1, "9" * 5000)
    assert not nvconfig.same(1, f"X({'9' * 5000})")


def test_devlink_as_text():
    devices = devlink.parse_info(outputs.DEVLINK_TEXT)
    assert devices[HANDLE][:5] == ("mlx5_core", "MT2401X00001", "SIM_0000000008", "16.26.0206", "16.35.4030")
    assert devices["auxiliary/mlx5_core.eth.0"][:5] == ("mlx5_core.eth", None, None, None, None)


@pytest.mark.parametrize("failure", ["0.0.0000", "255.255.65535"])
def test_devlinks_failures_are_no_versions(failure):
    info = devlink.parse_info(outputs.devlink_json("16.35.4030", failure, serial_number="5e1f"))[HANDLE]
    assert (info.running, info.stored, info.serial_number) == ("16.35.4030", None, None)


@pytest.mark.parametrize(("driver", "key", "version"), [("ice", "fw.mgmt", "7.3.4"), ("bnxt_en", "fw", "226.0.145.0")])
def test_other_vendors_versions_stay_as_printed(driver, key, version):
    info = devlink.parse_info(outputs.devlink_json(version, version, driver, key, serial_number="00-01"))[HANDLE]
    assert (info.running, info.stored, info.serial_number) == (version, version, "00-01")


def test_verbs():
    assert verbs.parse_devices(outputs.IBV_DEVICES) == {
        "mlx5_0": "00:02:c9:03:00:aa:bb:00",
        "mlx5_2": "00:00:00:00:00:00:00:00",
    }
    ports = [verbs.Port(1, "init", "infiniband"), verbs.Port(2, "down", "ethernet")]
    assert verbs.parse_devinfo(outputs.IBV_DEVINFO) == [
        verbs.Device("mlx4_0", "2.9.0100", "SIM_1090120019", "00:02:c9:03:00:aa:bb:00", ports),
        verbs.Device("rxe0", None, None, "50:54:00:ff:fe:00:00:01", []),
    ]


def test_ip_link():
    (old,) = ip.parse_links(outputs.IP_LINK_TEXT)
    assert old.permanent_mac == "00:02:c9:aa:bb:00"
    assert [(vf.mac, vf.vlan, vf.spoofchk, vf.trust, vf.link_state) for vf in old.vfs.values()] == [
        ("02:00:00:00:00:01", 7, True, False, "auto"),
        ("00:00:00:00:00:00", 0, False, None, "disable"),
    ]
    vf = ip.parse_links(outputs.IP_LINK_JSON)[0].vfs[0]
    assert (vf.mac, vf.node_guid, vf.port_guid) == (None, "02:00:00:00:00:00:00:01", "02:00:00:00:00:00:00:02")


def test_ip_address():
    listed = ip_routes.parse_addresses(outputs.IP_ADDRESS)
    assert ip_routes.holders(listed) == {"192.0.2.10": ["eno1"], "2001:db8::7": ["bond0.7"]}


@pytest.mark.parametrize(
    ("text", "stack", "version"),
    [
        (outputs.OFED_INFO, "mlnx_ofed", "5.8-3.0.7.0"),
        ("MLNX_OFED_LINUX-4.5-1.0.1.0 (OFED-4.5-1.0.1):\n\nibutils:\n", "mlnx_ofed", "4.5-1.0.1.0"),
        ("OFED-internal-24.10-1.1.4.0.200:\n", "doca", "24.10-1.1.4.0.200"),
        ("mlnx-en-5.7-1.0.2.0:\n", "mlnx_en", "5.7-1.0.2.0"),
    ],
)
def test_ofed_info(text, stack, version):
    release = ofed_info.parse(text)
    assert (release.stack, release.version) == (stack, version)


def test_vpd():
    label = vpd.parse(outputs.VPD)
    assert (label["name"], label["PN"], label["SN"]) == ("Adapter", "SIM-CX5", "MT2401X00001")
    assert vpd.parse(b"\xff" * 64) == vpd.parse(bytes(64)) == {}


def test_a_label_that_is_cut_short_gives_no_part_of_a_value():
    for size in range(len(outputs.VPD)):
        assert vpd.parse(outputs.VPD[:size]).get("SN") in (None, "MT2401X00001")


def test_signatures_are_counted_by_device():
    matches = kernel_log.search(outputs.KERNEL_LOG, ["health compromised", "error cqe", "Request device", "absent"])
    assert [(one.device, one.times) for one in matches] == [("0000:3b:00.0", 2), ("mlx5_1", 1), ("0000:4b:00.1", 1)]
    assert kernel_log.seconds_since_boot(matches[0].line) == 200.000001


@pytest.mark.parametrize(
    ("stamp", "seconds"),
    [
        ("1970-01-02T01:00:00+01:00", 86400),
        ("1970-01-01T19:00:00-0500", 86400),
        ("1970-01-02T00:00:00,123456+00:00", 86400),
        ("1970-13-45T00:00:00+0000", None),
        ("[    1.000000]", None),
    ],
)
def test_wall_clock(stamp, seconds):
    assert kernel_log.seconds_since_epoch(f"{stamp} node kernel: text") == seconds


def test_a_wrapped_ring_buffer():
    assert kernel_log.reaches_back_to_boot(outputs.KERNEL_LOG)
    assert not kernel_log.reaches_back_to_boot(outputs.KERNEL_LOG.partition("\n")[2])
    assert not kernel_log.reaches_back_to_boot("")
