"""fabric_iommu and fabric_kernel_args."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from ....module_utils.base.errors import Refused
from ...model.policy import Policy
from ...model.variables import policy_value
from ...parsing import values
from ...parsing.entries import BadValue, Entry, shown

if TYPE_CHECKING:
    from ....module_utils.model.cmdline import Arguments

IOMMU = policy_value(
    "fabric_iommu", "str", "The [IOMMU mode](kernel-arguments.md): `passthrough`, `translated` or `disabled`"
)
KERNEL_ARGS = policy_value(
    "fabric_kernel_args",
    "dict",
    "The kernel [arguments](kernel-arguments.md) that must be `present` or `absent`",
    ("kernel_arguments", "kernel_params", "kernel_parameters"),
)
_EXAMPLE = "{present: [pci=realloc], absent: [iommu.strict]}"


class KernelPolicy(NamedTuple):
    iommu: str | None = None
    arguments: Arguments | None = None


def kernel_policy(policy: Policy) -> KernelPolicy:
    return policy.of(KernelPolicy) or KernelPolicy()


def read_iommu(value: Any) -> str:
    from ....module_utils.resources.kernel_args.iommu import MODES

    return values.one_of(MODES)(value)


def read_kernel_args(value: Any, iommu: str | None) -> Arguments | None:
    from ....module_utils.resources.kernel_args import wanted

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
