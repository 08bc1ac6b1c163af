"""Being written."""

from collections.abc import Iterator

from ..case import Case
from .changes import Change


def plan(case: Case) -> Iterator[Change]:
    return iter(())
