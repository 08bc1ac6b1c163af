"""devlink health show. Its `dump` and `recover` act on the card, so nothing here runs them."""

import json
from typing import TYPE_CHECKING, List

from ..base.errors import Unreadable
from ..base.machine import Machine

if TYPE_CHECKING:
    from ..model.topic_facts import Reporter


def troubled(machine: Machine) -> "List[Reporter]":
    """List the reporters that have had an error. iproute2 6.1 cannot show those of one device."""
    return parse(machine.run("devlink.health", "", ["devlink", "-j", "health", "show"]).checked().stdout)


def parse(text: str) -> "List[Reporter]":
    try:
        found: "List[Reporter]" = [
            {
                "function": handle.split("/")[1],
                "name": str(one.get("reporter") or one["name"]),  # old releases print `name`
                "healthy": one["state"] == "healthy",
                "errors": int(one.get("error", 0)),
            }
            for handle, reporters in json.loads(text)["health"].items()
            for one in reporters
        ]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, OverflowError):
        raise Unreadable(Unreadable.FAILED, "devlink's list of health reporters cannot be parsed") from None
    return [one for one in found if one["errors"] or not one["healthy"]]
