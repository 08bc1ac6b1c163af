"""Being written."""

from collections.abc import Iterator, Mapping, Sequence

from ...module_utils.machine import Data
from ..case import Case
from .changes import Change


def plan(case: Case) -> Iterator[Change]:
    return iter(())


def required_settings(case: Case, adapter: Data) -> dict[str, bool | int | str]:
    return {}


def restores_vfs(case: Case, adapter: Data) -> bool:
    return False


def fleet_vetoes(
    cases: Mapping[str, Case], changes: Mapping[str, Sequence[Change]]
) -> dict[str, dict[tuple[str, str | None], str]]:
    return {}
