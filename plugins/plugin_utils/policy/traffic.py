"""Being written."""

from typing import Any


class Traffic: ...


def read_traffic(value: Any) -> Traffic:
    raise NotImplementedError
