"""A host's error counters at one moment. Reports and the journal keep such samples, to judge a later rise."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    from ...module_utils.model.facts import Adapter, Facts, Port
    from ...module_utils.model.outage_records import CounterSample

_DAY = 86400


def subject(port: Port) -> str:
    return f"{port['function']} port {port['port']}"


def of_port(port: Port) -> Mapping[str, int]:
    return cast("Mapping[str, int]", port["counters"] or {})


def of_pcie_path(card: Adapter) -> dict[str, Mapping[str, int]]:
    errors = (one for pf in card["pfs"] for one in (pf["pcie_errors"] or {}).items())
    return {address: {f"pcie_{kind}": count for kind, count in counts.items()} for address, counts in errors}


def take(facts: Facts) -> CounterSample | None:
    """Zeros are left out. A port or bridge that was not read is absent. Facts of release 1.0.0 have no clock."""
    if "clock" not in facts or facts["clock"]["epoch"] is None:
        return None
    read = {subject(port): of_port(port) for card in facts["adapters"] for port in card["ports"]}
    for card in facts["adapters"]:
        read.update(of_pcie_path(card))
    counts = {key: {name: count for name, count in own.items() if count} for key, own in read.items() if own}
    return {"boot_id": facts["system"]["boot_id"], "epoch": facts["clock"]["epoch"], "counts": counts}


def checked(sample: CounterSample) -> CounterSample:
    """Raise for a sample of a damaged report."""
    counts = {key: {name: int(count) for name, count in own.items()} for key, own in sample["counts"].items()}
    return {"boot_id": sample["boot_id"], "epoch": int(sample["epoch"]), "counts": counts}


def still_telling(earlier: Iterable[CounterSample], facts: Facts) -> list[CounterSample]:
    """Keep, oldest first, three of this boot: the last that is a day old, the next after it, and the latest.

    So however often a site audits, a finding stays for at least a day, and two falls in a day are seen.
    """
    now, boot = facts["clock"]["epoch"] or 0, facts["system"]["boot_id"]
    own = sorted(
        (one for one in earlier if one["boot_id"] == boot and one["epoch"] <= now), key=lambda one: one["epoch"]
    )
    old = sum(now - one["epoch"] >= _DAY for one in own)
    return [one for at, one in enumerate(own) if at in (old - 1, old, len(own) - 1)]
