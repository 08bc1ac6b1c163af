"""Being written."""

from typing import Any


class KernelArgs: ...


def read_iommu(value: Any) -> str:
    raise NotImplementedError


def read_kernel_args(value: Any, iommu: str | None) -> KernelArgs:
    raise NotImplementedError
