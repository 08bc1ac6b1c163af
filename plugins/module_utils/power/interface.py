"""What a way of reaching a BMC must offer."""

import abc
from typing import Dict, NamedTuple, Optional, Tuple

from .identity import Identity

ON, OFF = "On", "Off"


class Bmc(NamedTuple):
    """fabric_power without its login, so that it may be stored. Times are in seconds."""

    protocol: str
    address: str
    port: Optional[int] = None
    via: Optional[str] = None
    timeout: float = 60
    shutdown_timeout: Optional[float] = None
    off_time: float = 10
    force_off: bool = False
    system_id: Optional[str] = None
    use_tls: bool = True
    validate_certs: bool = True
    ca_path: Optional[str] = None
    cipher_suite: Optional[int] = None
    privilege: str = "administrator"

    @property
    def place(self) -> str:
        host = f"[{self.address}]" if ":" in self.address else self.address
        return f"{host}:{self.port}" if self.port else host


class Login:
    """No tuple, whose repr would show the password."""

    def __init__(self, username: str, password: str) -> None:
        self.username, self.password = username, password


class PowerControl(abc.ABC):
    """A method raises Unreadable if another try may succeed, and Refused if none will.

    A message continues the words "the BMC at ADDRESS". `system` is a key of `systems()`.
    """

    name: str  # the key of fabric_power that has the BMC's address
    options: Tuple[str, ...]  # the keys of fabric_power that no other protocol takes
    has_url = False  # whether the address is a URL, and not only a host

    def __init__(self, bmc: Bmc, login: Login) -> None:
        self.bmc, self.login = bmc, login

    @abc.abstractmethod
    def systems(self) -> Dict[str, Identity]:
        """Return the machines that the BMC controls."""

    @abc.abstractmethod
    def require_control(self, system: str) -> None:
        """Raise if it shows, without trying, that this login cannot switch the power."""

    @abc.abstractmethod
    def state(self, system: str) -> str:
        """Return ON, OFF, or the BMC's word for what lies between."""

    @abc.abstractmethod
    def turn_on(self, system: str) -> None: ...

    @abc.abstractmethod
    def force_off(self, system: str) -> None:
        """Cut the power under a running operating system."""

    def close(self) -> None:  # noqa: B027
        """End a login that outlasts its request. This never raises."""
