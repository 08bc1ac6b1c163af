"""How the kernel and the tools spell numbers."""

ZERO_MAC = "00:00:00:00:00:00"
ZERO_GUID = "00:00:00:00:00:00:00:00"


def octets(value, count):
    return value.to_bytes(count, "big").hex(":")


def quads(guid):
    return guid.to_bytes(8, "big").hex(":", 2)


def number(address):
    return address if isinstance(address, int) else int(address.replace(":", ""), 16)


def guid_from_mac(mac):
    """No bit is flipped, unlike EUI-64."""
    return number(mac[:8] + ":ff:fe" + mac[8:])


def parts(version):
    return tuple(int(part) for part in version.split("."))


def firmware(version):
    return "{}.{}.{:04d}".format(*parts(version))


def pci_address(address):
    """Complete 3b:00, 3b:00.1 or 0000:3b:00."""
    return ("0000:" if address.count(":") == 1 else "") + address.lower() + ("" if "." in address else ".0")


def pci_offset(address, offset):
    domain, bus, rest = address.split(":")
    routing = (int(bus, 16) << 8) + (int(rest[:2], 16) << 3) + int(rest[3]) + offset
    return f"{domain}:{routing >> 8:02x}:{routing >> 3 & 31:02x}.{routing & 7}"


def json(value):
    """Compact JSON for plain ASCII data, without the cost of importing json and re."""
    if isinstance(value, dict):
        return "{" + ",".join(f'"{key}":{json(item)}' for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(json, value)) + "]"
    return f'"{value}"' if isinstance(value, str) else str(value).lower()
