"""The rules on the driver."""

from ...model.findings import Rule

DRIVER_POLICY = Rule(
    "driver-policy",
    "error",
    "driver",
    "fabric_driver",
    "The loaded driver does not meet `fabric_driver`.",
    rests_on=("modules", "driver"),
)
DRIVER_NOT_LOADED = Rule(
    "driver-not-loaded", "error", "activation", "facts", "The driver on disk differs from the loaded driver."
)
DRIVER_LOST_AT_REBOOT = Rule(
    "driver-lost-at-reboot",
    "warning",
    "driver",
    "facts",
    "The kernel of the next boot lacks the vendor's modules, or Secure Boot will refuse them.",
    rests_on=("boot",),
    bars_reboot=True,
)
DRIVER_END_OF_SUPPORT = Rule(
    "driver-end-of-support",
    "warning",
    "driver",
    "releases",
    "The vendor's support for the loaded driver has ended. Info if the vendor states only a term, and no date.",
)
