"""What bnxt_en and ice tell of a card. Names are from Linux 6.1, and values from published output."""

from . import spelling

DRIVERS = ("bnxt_en", "ice")
BOARDS = {"bnxt_en": "BCM957508-P2100G", "ice": "K91258-000"}
# The firmware in a Broadcom package, and the EETRACK of an Intel NVM, where a source gives the pair.
_MANAGEMENT = {"216.1.216.0": "216.1.192.0", "218.1.220.0": "218.1.202.0", "236.1.155.0": "236.1.153.0"}
_BUNDLES = {"0.80": 0x80002EC0, "1.20": 0x80017EED, "3.10": 0x80008E6A}
# The error counters among those of hw_counters/, and of `ethtool -S`. Neither RDMA driver has a counters/.
HW_COUNTERS = {
    "bnxt_en": "recoverable_errors rx_roce_errors rx_roce_discards to_retransmits seq_err_naks_rcvd max_retry_exceeded "
    "rnr_naks_rcvd missing_resp unrecoverable_err oos_drop_count rx_out_of_buffer",
    "ice": "rxVlanErrors ip4InDiscards ip4InTruncatedPkts ip4OutNoRoutes ip6InDiscards tcpRetransSegs cnpSent",
}
STATISTICS = {
    "bnxt_en": "rx_fcs_err_frames rx_align_err_frames rx_stat_discard rx_stat_err link_down_events rx_bits "
    "rx_pcs_symbol_err rx_corrected_bits rx_fec_corrected_blocks rx_fec_uncorrectable_blocks",
    "ice": "rx_bytes.nic tx_errors.nic tx_dropped_link_down.nic rx_length_errors.nic rx_dropped.nic rx_crc_errors.nic "
    "illegal_bytes.nic mac_local_faults.nic mac_remote_faults.nic",
}


def nvm_word(version):
    """4.60 is 0x4060."""
    major, minor = version.split(".")
    return int(major, 16) << 12 | int(minor, 16)


def bundle(version):
    """Without a source, the EETRACK is made up of the version."""
    return _BUNDLES.get(version) or 0x80000000 | nvm_word(version)


def rdma_firmware(card):
    """fw_ver in sysfs. irdma's is not the NVM's version."""
    return "1.72" if card.chip.driver == "ice" else _MANAGEMENT.get(card.firmware, card.firmware)


def link_messages(driver, rate):
    if driver == "bnxt_en":
        return "NIC Link is Down", f"NIC Link is Up, {rate * 1000} Mbps full duplex, Flow control: none"
    fec = "Requested FEC: RS-FEC, Negotiated FEC: RS-FEC, Autoneg Advertised: On, Autoneg Negotiated: False"
    return "NIC Link is Down", f"NIC Link is up {rate} Gbps Full Duplex, {fec}, Flow Control: None"


def info(function):
    card = function.card
    info = _ice(card) if card.chip.driver == "ice" else _bnxt(card, function.device_id)
    if not card.tells_stored:
        del info["versions"]["stored"]
    return info


def _serial(card, filler):
    mac = spelling.octets(card.base_mac, 6)
    return f"{mac[:8]}:{filler}{mac[8:]}".replace(":", "-")


def _bnxt(card, device_id):
    def package(version):
        return {"fw.psid": "0.0.6", "fw": version, "fw.mgmt": _MANAGEMENT.get(version, version)}

    return {
        "serial_number": _serial(card, "ff:fe").upper(),
        "board.serial_number": card.serial,
        "versions": {
            "fixed": {"board.id": card.board_id, "asic.id": f"{device_id:X}", "asic.rev": "B1"},
            "running": package(card.firmware) | {"fw.mgmt.api": "1.10.2"},
            "stored": package(card.stored),
        },
    }


def _ice(card):
    """Only the NVM's version and EETRACK follow a flash. The rest stays as it is with NVM 3.10."""

    def nvm(version, bundle_id):
        return {"fw.undi": "1.3025.0", "fw.psid.api": version, "fw.bundle_id": f"{bundle_id or bundle(version):#010x}"}

    management = {"fw.mgmt": "6.1.5", "fw.mgmt.api": "1.7.9", "fw.mgmt.build": "0x6986bfdb"}
    ddp = {"fw.app.name": "ICE OS Default Package", "fw.app": "1.3.27.0", "fw.app.bundle_id": "0xc0000001"}
    netlist = {"fw.netlist": "3.10.2000-3.1e.0", "fw.netlist.build": "0x4154dfac"}
    return {
        "serial_number": _serial(card, "ff:ff"),
        "versions": {
            "fixed": {"board.id": card.board_id},
            "running": management | nvm(card.firmware, card.bundle_id) | ddp | netlist,
            "stored": nvm(card.stored, card.stored_bundle_id) | netlist,
        },
    }
