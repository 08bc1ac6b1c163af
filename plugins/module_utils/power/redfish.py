"""A BMC that speaks Redfish. Many lack the reset type PowerCycle, so it is never used."""

import contextlib
from typing import Dict, List, Optional, Tuple

from ..base.errors import FabricError, Refused, Unreadable
from .identity import Identity
from .interface import Bmc, Login, PowerControl
from .redfish_client import Client, field, text

_SYSTEMS = "/redfish/v1/Systems"
_ACCOUNTS = "/redfish/v1/AccountService/Accounts"
_ON, _OFF = ("On", "ForceOn"), ("ForceOff",)


class Redfish(PowerControl):
    name = "redfish"
    options = ("system_id", "validate_certs", "ca_path")
    has_url = True

    def __init__(self, bmc: Bmc, login: Login) -> None:
        super().__init__(bmc, login)
        self._client = Client(bmc, login)
        self._links: Dict[str, str] = {}

    def systems(self) -> Dict[str, Identity]:
        """One that does not answer, such as a GPU board, is left out if another does."""
        found, failures = {}, []
        for name in [self.bmc.system_id] if self.bmc.system_id else self._listed():
            try:
                found[name] = self._system(name)
            except Unreadable as error:
                failures.append(error)
        if failures and not found:
            raise failures[0]
        return {name: Identity(text(one, "UUID"), text(one, "SerialNumber")) for name, one in found.items()}

    def require_control(self, system: str) -> None:
        self._reset_action(system, _ON)
        if self.bmc.force_off:
            self._reset_action(system, _OFF)
        if self._role() == "ReadOnly":
            raise Refused("lets this user only read. Give the user the role Operator")

    def state(self, system: str) -> str:
        return text(self._system(system), "PowerState") or "unknown"

    def turn_on(self, system: str) -> None:
        self._reset(system, _ON)

    def force_off(self, system: str) -> None:
        self._reset(system, _OFF)

    def close(self) -> None:
        self._client.close()

    def _members(self, collection: str) -> List[str]:
        members = field(self._client.get(collection), "Members")
        return list(filter(None, (text(one, "@odata.id") for one in members))) if isinstance(members, list) else []

    def _listed(self) -> Dict[str, str]:
        self._links = self._links or {link.rstrip("/").rpartition("/")[2]: link for link in self._members(_SYSTEMS)}
        return self._links

    def _system(self, name: str) -> object:
        links = self._listed()
        if name not in links:
            raise Unreadable(Unreadable.MISSING, f"has no system {name}, but {', '.join(links) or 'none at all'}")
        return self._client.get(links[name])

    def _reset_action(self, system: str, kinds: Tuple[str, ...]) -> Tuple[str, str]:
        """Return where to post, and the first of these reset types that is offered. Not every BMC lists its types."""
        action = field(self._system(system), "Actions", "#ComputerSystem.Reset")
        target, offered = text(action, "target"), self._reset_types(action)
        usable = [kind for kind in kinds if not isinstance(offered, list) or kind in offered]
        if not (target and usable):
            raise Refused(f"does not offer the reset type {kinds[0]}. Use ipmi, or fabric_power_cycle_tasks")
        return target, usable[0]

    def _reset_types(self, action: object) -> object:
        """They are listed in the action, or on a page of their own."""
        listed, page = field(action, "ResetType@Redfish.AllowableValues"), text(action, "@Redfish.ActionInfo")
        if listed or not page:
            return listed or None
        with contextlib.suppress(FabricError):
            parameters = field(self._client.get(page), "Parameters")
            for one in parameters if isinstance(parameters, list) else ():
                if text(one, "Name") == "ResetType":
                    return field(one, "AllowableValues") or None
        return None

    def _reset(self, system: str, kinds: Tuple[str, ...]) -> None:
        target, kind = self._reset_action(system, kinds)
        self._client.post(target, {"ResetType": kind})

    def _role(self) -> Optional[str]:
        """None if the BMC does not show the user's account, as for one from a directory."""
        with contextlib.suppress(FabricError):
            for link in self._members(_ACCOUNTS):
                with contextlib.suppress(Refused):  # another user's
                    account = self._client.get(link)
                    if text(account, "UserName") == self.login.username:
                        return text(account, "RoleId")
        return None
