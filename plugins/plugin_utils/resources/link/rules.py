"""The rules on links and their modules. They need the topic `link`."""

from ...model.findings import Rule

LINK_QUALITY = Rule(
    "link-quality",
    "warning",
    "hardware",
    "facts",
    "A link's bit error rate is over its limit, or the firmware reports a fault of the link.",
)
MODULE_ALARM = Rule(
    "module-alarm",
    "warning",
    "hardware",
    "facts",
    "A transceiver's temperature, voltage, laser current or light level is outside its limits, or the firmware "
    "refuses the transceiver.",
)
