"""The site's files, read once for the whole run. What is edited or removed later cannot cost it its report."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

from ..engine.validation import Reader
from ..images.catalogue import Catalogue, Source
from ..knowledge.base import Knowledge
from ..model.policy import Policy
from ..model.settings import Settings
from ..model.variables import Given
from ..parsing.digests import digest
from .run_store import Cell

Input = TypeVar("Input")


class Inputs(Reader):
    """The first step asks for all of them, and every later one gets what it got."""

    def __init__(self, run_folder: Path) -> None:
        self._folder = run_folder / "inputs"

    def _once(self, name: str, read: Callable[[], Input]) -> Input:
        cell: Cell[Input] = Cell(self._folder, name)
        value = cell.get()
        if value is None:
            value = read()
            cell.write(value)
        return value

    def knowledge(self, settings: Settings) -> Knowledge:
        read = partial(super().knowledge, settings)
        return self._once(f"knowledge {digest(settings.knowledge)}", read) if settings.knowledge else read()

    def policy(self, key: str, variables: Given, knowledge: Knowledge) -> Policy:
        return self._once(f"policy {key}", partial(super().policy, key, variables, knowledge))

    def catalogue(self, sources: Sequence[Source], vendors: Sequence[str], settings: Settings) -> Catalogue:
        if not sources:
            return Catalogue()
        from ..images.loading import load_catalogue

        load = partial(load_catalogue, sources, settings.cache_dir, vendors)
        return self._once(f"images {digest([sources, vendors])}", load)
