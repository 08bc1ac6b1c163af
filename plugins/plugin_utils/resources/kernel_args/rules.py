"""The rules on the IOMMU and kernel arguments."""

from ...model.findings import Rule

IOMMU_POLICY = Rule(
    "iommu-policy", "error", "boot-args", "fabric_iommu", "The running IOMMU mode differs from `fabric_iommu`."
)
KERNEL_ARGS_POLICY = Rule(
    "kernel-args-policy",
    "error",
    "boot-args",
    "fabric_kernel_args",
    "The running kernel's arguments do not meet `fabric_kernel_args`.",
)
