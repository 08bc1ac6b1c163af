"""Being written."""

from collections.abc import Iterator

from ..case import Case
from ..findings import Finding


def check(case: Case) -> Iterator[Finding]:
    return iter(())
