"""The rules on firmware."""

from ...model.findings import Rule

FIRMWARE_DRIVER_MISMATCH = Rule(
    "firmware-driver-mismatch",
    "error",
    "firmware",
    "matrix",
    "The running firmware is not what the matrix pairs with the loaded driver. The severity follows the evidence.",
)
FIRMWARE_VULNERABLE = Rule(
    "firmware-vulnerable",
    "error",
    "firmware",
    "bulletins",
    "A security bulletin covers the running firmware on its branch. A warning below CVSS 7.",
)
FIRMWARE_POLICY = Rule(
    "firmware-policy", "error", "firmware", "fabric_firmware", "The running firmware is not the site's."
)
FIRMWARE_PENDING = Rule(
    "firmware-pending", "warning", "activation", "facts", "The stored firmware differs from the running one."
)
FIRMWARE_AUTOUPDATE = Rule(
    "firmware-autoupdate",
    "warning",
    "driver",
    "facts",
    "The vendor's updater will flash the cards at boot. It blocks firmware steps until it is off or waived.",
)
ADAPTER_OUTSIDE_POLICY = Rule(
    "adapter-outside-policy",
    "warning",
    "none-known",
    "fabric_firmware",
    "The host has entries in fabric_firmware, and none picks this card. The host is unknown if they pick none of its "
    "cards, and give a version of this card's family to another board.",
)
PSID_CHANGED = Rule(
    "psid-changed",
    "warning",
    "none-known",
    "facts",
    "A card's PSID is not its original one. Only a query of the flash tells, as with `fabric_gather: [security]`.",
)
FIRMWARE_UNREADABLE = Rule.of_unknown(
    "firmware-unreadable", "A card's PSID, running firmware or stored firmware could not be read."
)
BULLETIN_UNREAD = Rule.of_unknown(
    "bulletin-unread", "An imported bulletin has a row that may cover the card, and could not be read.", "bulletins"
)
DRIVER_NOT_IN_MATRIX = Rule.of_unknown(
    "driver-not-in-matrix", "Nothing pairs the loaded vendor driver with a card's firmware.", "matrix"
)
FIRMWARE_BUILD_UNKNOWN = Rule.of_unknown(
    "firmware-build-unknown",
    "A server maker's build has a higher number than a fix, and nothing shows that it was built later.",
    "bulletins",
)
