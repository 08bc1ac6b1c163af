"""Being written."""

from ...module_utils.machine import Data

STEPS: dict[str, object] = {}


def announce(report: Data) -> Data:
    return {}
