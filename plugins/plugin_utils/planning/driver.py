"""Being written."""

from collections.abc import Iterator, Sequence

from ..case import Case
from .changes import Change


def plan(case: Case) -> Iterator[Change]:
    return iter(())


def upcoming(case: Case, installs: Sequence[Change]) -> Case:
    return case
