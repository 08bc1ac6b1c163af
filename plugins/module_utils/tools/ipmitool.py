"""ipmitool, over the network."""

import re
from typing import Dict, List, Optional, Sequence

from ..base import process
from ..base.machine import Output

SYSTEM_GUID = ("raw", "0x06", "0x37")  # `mc guid` guesses the byte order, and each release guesses differently
FRU = ("fru", "print", "0")
POWER = ("chassis", "power")
NO_CIPHER_LIST, FALLBACK_CIPHER_SUITE = "Unable to Get Channel Cipher Suites", 3


def session(host: str, port: Optional[int], user: str, privilege: str, cipher_suite: Optional[int]) -> List[str]:
    """Without -v, a refused login and a BMC that is not there give the same message."""
    argv = ["ipmitool", "-v", "-I", "lanplus", "-H", host, "-U", user, "-E", "-L", privilege.upper()]
    return argv + (["-p", str(port)] if port else []) + (["-C", str(cipher_suite)] if cipher_suite else [])


def run(argv: Sequence[str], password: str, time_limit: float) -> Output:
    """-E reads either of two variables, so neither is left as it was inherited."""
    return process.run(argv, time_limit, variables=dict.fromkeys(("IPMITOOL_PASSWORD", "IPMI_PASSWORD"), password))


def parse_guid(text: str) -> Optional[str]:
    digits = "".join(text.split())
    return digits if re.fullmatch(r"[0-9a-f]{32}", digits) else None


def parse_fru(text: str) -> Dict[str, str]:
    fields = (line.partition(":") for line in text.splitlines())
    return {name.strip(): value.strip() for name, colon, value in fields if colon}


def parse_power(text: str) -> Optional[bool]:
    found = re.search(r"^Chassis Power is (on|off)\b", text, re.MULTILINE)
    return found.group(1) == "on" if found else None
