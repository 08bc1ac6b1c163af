"""Which of a host's RDMA ports take part in trials, and under which address."""

from __future__ import annotations

import ipaddress
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, field
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, cast

from ...module_utils.tools import perftest, rping
from ..model.traffic import Traffic

if TYPE_CHECKING:
    from ...module_utils.model.outage_records import TrafficEndpoint
    from ...module_utils.model.results import TrafficPort, TrafficSurveyResult


@dataclass(frozen=True)
class Endpoint:
    """One end of a link. Endpoints with the same `network` are expected to reach each other."""

    host: str
    device: str
    port: int
    address: str
    network: str
    function: str | None = None
    gid: int | None = None
    pkey: int | None = None
    rate: float | None = None
    measures: bool = False
    floor: float | None = None
    floor_is_unknown: bool = False

    @property
    def name(self) -> str:
        return f"{self.device}/{self.port}"

    def as_data(self) -> TrafficEndpoint:
        data = asdict(self)
        if self.pkey is None:  # release 1.0.0 can then read the journal
            del data["pkey"]
        return cast("TrafficEndpoint", data)

    def can_prove(self, other: Endpoint) -> bool:
        """Tell whether a measurement with this endpoint says anything about the other's floor."""
        return self.measures and other.measures and not (self.rate and self.rate < (other.floor or 0))


@dataclass(frozen=True)
class HostPorts:
    """What a host offers to a test, or the `blocker` that keeps it from one."""

    traffic: Traffic = field(default_factory=Traffic)
    endpoints: Sequence[Endpoint] = ()
    down: Sequence[Endpoint] = ()
    idle: Sequence[str] = ()  # up, without an address
    lost: Sequence[Endpoint] = ()  # there before its outage
    has_ports: bool = False
    blocker: str | None = None
    under_test: bool = False  # else it is only a partner
    dropped: str | None = None  # why it left in the middle of the test


def choose(host: str, found: TrafficSurveyResult, traffic: Traffic, excluded: Collection[str]) -> HostPorts:
    ports = [port for port in found["ports"] if port["function"] not in excluded and _is_wanted(port, traffic)]
    up: list[Endpoint] = []
    down: list[Endpoint] = []
    idle = []
    for port in ports:
        (up if port["active"] else down).extend(_endpoints(host, port, traffic, perftest.PROGRAM in found["tools"]))
        if port["active"] and not (port["addresses"] or port["standby"] or port["virtual"] or traffic.networks):
            idle.append(f"{port['device']}/{port['port']}")
    lacks_rping = up and rping.PROGRAM not in found["tools"]
    blocker = "rping is not installed (rdmacm-utils or librdmacm-utils has it)" if lacks_rping else None
    return HostPorts(traffic, up, down, idle, has_ports=bool(ports), blocker=blocker)


def missing(earlier: Sequence[Endpoint], now: Sequence[Endpoint]) -> list[Endpoint]:
    """A new driver may rename the devices, and DHCP may give another address, so neither is compared."""

    def place(endpoint: Endpoint) -> tuple[str, int, str]:
        return endpoint.function or endpoint.device, endpoint.port, endpoint.network

    return [endpoint for endpoint in earlier if place(endpoint) not in map(place, now)]


def _is_wanted(port: TrafficPort, traffic: Traffic) -> bool:
    names = [port["device"], port["function"] or "", *port["netdevs"], *(one["netdev"] for one in port["addresses"])]
    return not traffic.devices or any(fnmatchcase(name, pattern) for name in names for pattern in traffic.devices)


def _endpoints(host: str, port: TrafficPort, traffic: Traffic, has_perftest: bool) -> list[Endpoint]:
    """Return an endpoint in each of the site's networks or, without those, one for the port's first address."""
    networks = [ipaddress.ip_network(network) for network in traffic.networks]
    found: dict[str, Endpoint] = {}
    for entry in sorted(port["addresses"], key=lambda entry: ":" in entry["address"]):
        own = ipaddress.ip_interface(entry["address"])
        network = next((str(one) for one in networks or [own.network] if own.ip in one), None)
        if network and network not in found:
            found[network] = Endpoint(
                host=host,
                device=port["device"],
                port=port["port"],
                address=str(own.ip),
                network=network,
                function=port["function"],
                gid=entry["gid"],
                pkey=entry["pkey"],
                rate=port["rate"],
                measures=has_perftest and traffic.perftest and own.version == 4,
                floor=traffic.floor(port["rate"]),
                floor_is_unknown=bool(traffic.bandwidth) and traffic.floor(port["rate"]) is None,
            )
    return list(found.values())[: None if networks else 1]
