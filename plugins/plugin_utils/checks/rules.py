"""The rules that belong to no resource. Known faults are data, in knowledge/data/advisories.yml."""

from ..model.findings import Rule

# The fleet, and what several resources raise
FIRMWARE_SKEW = Rule(
    "firmware-skew",
    "warning",
    "none-known",
    "fleet",
    "A card runs older firmware than most cards of its PSID or board. Info if it runs newer firmware.",
)
PEER_OUTLIER = Rule(
    "peer-outlier",
    "warning",
    "none-known",
    "fleet",
    "A host differs from most similar hosts in a value, such as the MTU. Info if the value seldom matters.",
)
LOST_AT_REBOOT = Rule(
    "lost-at-reboot",
    "warning",
    "boot-args",
    "policy",
    "VFs, kernel arguments, RoCE settings or PCIe settings are correct now, but a reboot would lose them.",
    rests_on=("boot",),
)

# Cards, links and ports
ADAPTER_IN_RECOVERY = Rule(
    "adapter-in-recovery",
    "error",
    "hardware",
    "facts",
    "A card is in recovery mode: it has no firmware that it can boot.",
)
ADAPTER_WITHOUT_DRIVER = Rule(
    "adapter-without-driver", "error", "driver", "facts", "No driver is bound to a card.", rests_on=("bindings",)
)
ADAPTER_PASSED_THROUGH = Rule(
    "adapter-passed-through",
    "info",
    "none-known",
    "facts",
    "A card is passed through to a guest. Audit the guest to judge it.",
)
ADAPTER_NOT_COVERED = Rule(
    "adapter-not-covered",
    "info",
    "none-known",
    "facts",
    "An RDMA device is not judged: `fabric_vendors` leaves its vendor out, the card is not supported, or it is a VF "
    "that tells no firmware.",
)
RDMA_DEVICE_MISSING = Rule(
    "rdma-device-missing",
    "warning",
    "driver",
    "facts",
    "A card has a driver but no RDMA device. Info for a Broadcom or Intel card, if the host does RDMA only with other "
    "families.",
    rests_on=("rdma",),
)
PCIE_LINK_DEGRADED = Rule(
    "pcie-link-degraded",
    "warning",
    "hardware",
    "facts",
    "A card's PCIe link is slower or narrower than the card supports.",
    rests_on=("cpu",),
)
PORT_DOWN = Rule(
    "port-down",
    "warning",
    "hardware",
    "facts",
    "No port of a card is up, a bond has lost a member, or a link is up without a subnet manager. An error if the "
    "host has fewer active ports than `fabric_expect` says.",
    rests_on=("pci", "rdma"),
)
GPUDIRECT_IMPAIRED = Rule(
    "gpudirect-impaired",
    "warning",
    "none-known",
    "facts",
    "ACS redirects traffic between a GPU and its card, `nvidia_peermem` is missing, or a GPU is too far from every "
    "active card.",
)
RDMA_DEVICE_RENAMED = Rule(
    "rdma-device-renamed", "warning", "driver", "journal", "A change of driver stack has renamed an RDMA device."
)

# Identities
ZERO_NODE_GUID = Rule(
    "zero-node-guid",
    "error",
    "vf-identity",
    "https://github.com/linux-rdma/rdma-core/commit/56da3c20bc16cd9056e44352713873b31efe917c",
    "An RDMA device or VF has no node GUID. A warning if a guest may hold the VF, and info if the VF is idle.",
)
DUPLICATE_IDENTITY = Rule(
    "duplicate-identity", "error", "vf-identity", "fleet", "A GUID or MAC occurs twice in the fleet."
)

# Rollouts
ACTIVATION_FAILED = Rule(
    "activation-failed",
    "error",
    "none-known",
    "journal",
    "A stored change is still not in effect after the host has restarted.",
)
HOST_HELD = Rule(
    "host-held",
    "error",
    "none-known",
    "journal",
    "A host failed during a rollout's change, and is kept out of service.",
)
HOST_UNVERIFIED = Rule(
    "host-unverified", "error", "none-known", "journal", "A rollout took a host out of service, and never verified it."
)
HOST_DRAINING = Rule(
    "host-draining", "info", "none-known", "journal", "A rollout has left a node draining, for a later run to finish."
)
JOURNAL_MISSING = Rule(
    "journal-missing", "warning", "none-known", "journal", "A rollback finds no record of what was changed on a host."
)

# Traffic
TRAFFIC_FAILED = Rule(
    "traffic-failed",
    "error",
    "none-known",
    "fabric_traffic",
    "A port carries no RDMA traffic, or too little, although its partners work.",
)
TRAFFIC_PARTIAL = Rule(
    "traffic-partial",
    "warning",
    "none-known",
    "fabric_traffic",
    "A port was not fully tested: it has no address, its bandwidth was not measured, or the run had no other host.",
)
TRAFFIC_UNPROVEN = Rule.of_unknown(
    "traffic-unproven", "Traffic was not tested, or it failed and no partner is known to work.", "fabric_traffic"
)

# Policy and waivers
POLICY_UNUSED = Rule(
    "policy-unused", "info", "none-known", "policy", "An entry's selector picks no card on any host of the run."
)
WAIVER_EXPIRED = Rule(
    "waiver-expired",
    "warning",
    "none-known",
    "fabric_waivers",
    "A waiver has expired. Info if it would cover no finding anyway.",
)
WAIVER_UNUSED = Rule(
    "waiver-unused", "info", "none-known", "fabric_waivers", "A waiver covers no finding on any host of the run."
)

# What could not be read
HOST_UNREACHABLE = Rule.of_unknown("host-unreachable", "Ansible could not connect.", "connection")
HOST_UNREADABLE = Rule.of_unknown("host-unreadable", "The facts module or the snapshot gave no facts.")
NEEDS_ROOT = Rule.of_unknown(
    "needs-root", "The audit ran without root, so it could not read a value that the verdict needs."
)
FACT_UNREADABLE = Rule.of_unknown("fact-unreadable", "Another value that the verdict needs could not be read.")
ADAPTER_UNKNOWN = Rule.of_unknown("adapter-unknown", "A card has a PCI device ID that this release does not know.")
POLICY_UNDECIDED = Rule.of_unknown(
    "policy-undecided",
    "The audit cannot tell which entry of the policy applies to a card, or whether a rule of yours matches.",
    "policy",
)
