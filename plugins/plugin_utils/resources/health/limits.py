"""The thresholds of the health rules. docs/health.md names the source of each default."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from ...model.policy import Policy

HOUR, DAY = 3600, 86400
PERIODS = {"second": 1, "minute": 60, "hour": HOUR, "day": DAY}


class Rate(NamedTuple):
    """At most this rise in a period. A shorter time is allowed the same, so that one event is no rate."""

    most: int
    period: str

    def is_exceeded(self, rise: int, seconds: float) -> bool:
        return rise > self.most * max(seconds / PERIODS[self.period], 1)

    def __str__(self) -> str:
        return f"at most {self.most}/{self.period}" if self.most else "no rise"


_RATES: Mapping[str, Rate | None] = {
    "flaps": Rate(1, "day"),
    "link_error_recovery": Rate(5, "minute"),
    "symbol_error": Rate(120, "hour"),
    "port_rcv_errors": Rate(10, "second"),
    "rx_crc_errors": Rate(10, "second"),
    "local_link_integrity_errors": Rate(0, "day"),
    "excessive_buffer_overrun_errors": Rate(0, "day"),
    "port_xmit_discards": Rate(100, "second"),
    "local_ack_timeout_err": Rate(1, "second"),
    "roce_slow_restart": Rate(10, "second"),
    "pcie_correctable": Rate(1, "second"),
    "pcie_nonfatal": Rate(0, "day"),
    "pcie_fatal": Rate(0, "day"),
    # Another hop or a program causes these.
    **dict.fromkeys(("port_rcv_remote_physical_errors", "rnr_nak_retry_err", "packet_seq_err", "out_of_sequence")),
    **dict.fromkeys(("implied_nak_seq_err", "req_transport_retries_exceeded", "out_of_buffer")),
}


class Limits(NamedTuple):
    """A rate of None is not judged, and a `memlock_gib` of None asks for no limit at all."""

    rates: Mapping[str, Rate | None] = _RATES
    memlock_gib: float | None = None
    temperature_margin: int = 0
    gpu_affinity: str | None = None


def limits_of(policy: Policy) -> Limits:
    return policy.of(Limits) or Limits()
