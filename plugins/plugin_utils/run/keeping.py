"""Being written."""

from ...module_utils.machine import Data


def announce(report: Data) -> Data:
    return {}
