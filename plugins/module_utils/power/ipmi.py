"""A BMC that speaks IPMI 2.0."""

import re
from typing import Dict

from ..base.errors import Refused, Unreadable
from ..base.machine import Output
from ..tools import ipmitool
from .identity import Identity
from .interface import OFF, ON, PowerControl

_REFUSALS = {
    r"RAKP \d HMAC is invalid|unauthorized name|invalid integrity check": (
        "refuses the login. Check username and password in fabric_power"
    ),
    r"Set Session Privilege Level to \w+ failed|unauthorized role|invalid role": (
        "denies this user the privilege level. Raise the user's level, or set privilege in fabric_power to operator"
    ),
    r"invalid \w+ algorithm|no matching cipher suite|Unsupported cipher suite": (
        "refuses the cipher suite. Set cipher_suite in fabric_power to one that it offers, usually 17 or 3"
    ),
    r"password is longer than": "cannot be given a password of more than 20 bytes. Check password in fabric_power",
}


class Ipmi(PowerControl):
    name = "ipmi"
    options = ("cipher_suite", "privilege")

    def systems(self) -> Dict[str, Identity]:
        """A BMC may lack either answer."""
        guid = ipmitool.parse_guid(self._run(*ipmitool.SYSTEM_GUID).stdout)
        fru = ipmitool.parse_fru(self._run(*ipmitool.FRU).stdout)
        return {"chassis": Identity(guid, fru.get("Product Serial"), fru.get("Board Serial"))}

    def require_control(self, system: str) -> None:
        """Each session asks for a privilege level that suffices, so the login has shown it."""

    def state(self, system: str) -> str:
        is_on = ipmitool.parse_power(self._power("status"))
        if is_on is None:
            raise Unreadable(Unreadable.FAILED, "does not tell whether the power is on")
        return ON if is_on else OFF

    def turn_on(self, system: str) -> None:
        self._power("on")

    def force_off(self, system: str) -> None:
        self._power("off")

    def _power(self, verb: str) -> str:
        output = self._run(*ipmitool.POWER, verb)
        if output.status:
            said = "".join(output.stderr.strip().splitlines()[-1:])
            raise Unreadable(Unreadable.FAILED, f"fails `chassis power {verb}` ({said[:200]})")
        return output.stdout

    def _run(self, *command: str) -> Output:
        """Raise unless there was a session."""
        bmc = self.bmc
        session = ipmitool.session(bmc.address, bmc.port, self.login.username, bmc.privilege, bmc.cipher_suite)
        try:
            output = ipmitool.run([*session, *command], self.login.password, bmc.timeout)
        except Unreadable as error:
            if error.kind == Unreadable.TIMED_OUT:
                raise Unreadable(error.kind, f"gives no answer in {bmc.timeout:g} s") from None
            raise Refused(f"cannot be asked: {error} on {bmc.via or 'the controller'}. Install it there") from None
        for pattern, refusal in _REFUSALS.items():
            if output.status and re.search(pattern, output.stdout + output.stderr):
                raise Refused(refusal)
        if output.status and "Unable to establish" in output.stderr:
            raise Unreadable(Unreadable.FAILED, "opens no IPMI session")
        if not output.status and ipmitool.NO_CIPHER_LIST in output.stderr:  # asking again would cost ten seconds
            self.bmc = bmc._replace(cipher_suite=ipmitool.FALLBACK_CIPHER_SUITE)
        return output
