"""Being written."""

from typing import Any


class Keeper: ...


def read_keeper(value: Any) -> Keeper:
    raise NotImplementedError
