"""fabric_iommu and fabric_kernel_args."""

from __future__ import annotations

from typing import Any

from ...module_utils.boot import wanted
from ...module_utils.boot.cmdline import Arguments
from ...module_utils.boot.iommu import MODES
from ...module_utils.errors import Refused
from ..reading import values
from ..reading.entries import BadValue, Entry, shown

KernelArgs = Arguments
_EXAMPLE = "{present: [pci=realloc], absent: [iommu.strict]}"


def read_iommu(value: Any) -> str:
    return values.one_of(MODES)(value)


def read_kernel_args(value: Any, iommu: str | None) -> KernelArgs | None:
    entry = Entry(value, ("present", "absent"), _EXAMPLE)
    present, absent = (entry.get(key, values.several(_argument), ()) for key in ("present", "absent"))
    try:
        return wanted.read(present, absent, iommu) if present or absent else None
    except Refused as problem:
        raise BadValue(str(problem)) from None


def _argument(value: Any) -> str:
    if isinstance(value, dict):
        raise BadValue(f"{shown(value)} is a mapping. Write name=value.")
    if isinstance(value, int) and not isinstance(value, bool):
        raise BadValue(
            f"{value} is a number. Within [ ], YAML splits at every comma: put an argument that has one in quotes."
        )
    return values.text(value)
