"""Being written."""

from ...module_utils.machine import Data


def lines(report: Data) -> list[tuple[str, str]]:
    return []
