"""What ethtool reads from a PF of bnxt_en or ice."""

from .. import vendor_cards
from ..standin import Exit


def ethtool(call, netdev):
    option, port, driver = call.arguments[0], netdev.port, netdev.function.native_driver
    if option == "-i":
        lines = _driver(call.host, netdev.function)
    elif option == "-S":
        names = vendor_cards.STATISTICS[driver].split()
        lines = ["NIC statistics:", *(f"     {name}: {port.counters.get(name, 0)}" for name in names)]
    elif option == "--show-fec":
        lines = [f"FEC parameters for {netdev.name}:", "Supported/Configured FEC encodings: Auto"]
        lines.append(f"Active FEC encoding: {'RS' if netdev.up else 'None'}")
    elif option == "-m":
        lines = [f"\t{key:<41} : {value}" for key, value in _module(port).items()]
    else:
        raise Exit(99, err=f"The simulator does not know ethtool {option} on {driver}")
    raise Exit(0, "\n".join(lines))


def _driver(host, function):
    running = vendor_cards.info(function)["versions"]["running"]
    form = ("fw.psid.api", "fw.bundle_id", "fw.undi") if function.native_driver == "ice" else ("fw.mgmt", "fw")
    firmware = (" " if function.native_driver == "ice" else "/pkg ").join(running[name] for name in form)
    fields = {"driver": function.native_driver, "version": host.kernel, "firmware-version": firmware}
    return [
        f"{key}: {value}"
        for key, value in {**fields, "expansion-rom-version": "", "bus-info": function.address}.items()
    ]


def _module(port):
    module = port.signal and port.signal.module
    if not (module or port.up):
        raise Exit(1, err="netlink error: Input/output error")
    fields = {"Identifier": "0x11 (QSFP28)", "Vendor name": "SIMULATED", "Vendor PN": "SIM-COPPER"}
    if not module or module.copper:
        return fields

    def celsius(value):
        return f"{value:.2f} degrees C / {value * 1.8 + 32:.2f} degrees F"

    def power(dbm):
        return f"{10 ** (dbm / 10):.4f} mW / {dbm:.2f} dBm"

    fields |= {"Vendor name": module.vendor, "Vendor PN": module.part_number}
    fields["Module temperature"] = celsius(module.celsius)
    for lane, (sent, received) in enumerate(zip(module.tx_dbm, module.rx_dbm, strict=True), 1):
        fields[f"Transmit avg optical power (Channel {lane})"] = power(sent)
        fields[f"Rcvr signal avg optical power(Channel {lane})"] = power(received)
    for index, end in enumerate(("low", "high")):
        fields[f"Module temperature {end} warning threshold"] = celsius(module.celsius_limits[index])
        for sensor in ("Laser output power", "Laser rx power"):
            fields[f"{sensor} {end} warning threshold"] = power(module.dbm_limits[index])
    return fields
