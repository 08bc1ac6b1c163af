"""The rules on firmware."""

from ...model.findings import Rule

FIRMWARE_DRIVER_MISMATCH = Rule(
    "firmware-driver-mismatch",
    "error",
    "firmware",
    "matrix",
    "The matrix does not pair the running firmware with the loaded driver. Weaker evidence gives a lower severity.",
)
FIRMWARE_VULNERABLE = Rule(
    "firmware-vulnerable",
    "error",
    "firmware",
    "bulletins",
    "The running firmware lacks the fix for a security bulletin. A warning if the CVSS score is below 7.",
)
FIRMWARE_POLICY = Rule(
    "firmware-policy", "error", "firmware", "fabric_firmware", "The running firmware does not meet `fabric_firmware`."
)
FIRMWARE_PENDING = Rule(
    "firmware-pending", "warning", "activation", "facts", "The card has stored other firmware than it runs."
)
FIRMWARE_AUTOUPDATE = Rule(
    "firmware-autoupdate",
    "warning",
    "driver",
    "facts",
    "The vendor's updater will flash the cards at boot. Firmware steps are blocked until you turn it off or waive "
    "this rule.",
)
ADAPTER_OUTSIDE_POLICY = Rule(
    "adapter-outside-policy",
    "warning",
    "none-known",
    "fabric_firmware",
    "No entry of `fabric_firmware` picks this card. The host is unknown if no entry picks any of its cards, and an "
    "entry gives another board of this family a version.",
)
PSID_CHANGED = Rule(
    "psid-changed",
    "warning",
    "none-known",
    "facts",
    "A card's PSID has been changed. This shows only if the flash is queried, as with `fabric_gather: [security]`.",
)
FIRMWARE_UNREADABLE = Rule.of_unknown(
    "firmware-unreadable", "A card's PSID, running firmware or stored firmware could not be read."
)
BULLETIN_UNREAD = Rule.of_unknown(
    "bulletin-unread", "An imported bulletin has a row that may cover the card, and could not be read.", "bulletins"
)
DRIVER_NOT_IN_MATRIX = Rule.of_unknown(
    "driver-not-in-matrix", "The matrix has no row for the loaded vendor driver and this card.", "matrix"
)
FIRMWARE_BUILD_UNKNOWN = Rule.of_unknown(
    "firmware-build-unknown",
    "A server maker's build has a higher number than a fix, and nothing shows that it was built later.",
    "bulletins",
)
