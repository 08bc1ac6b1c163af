#!/usr/bin/python
# Copyright: rdma.fabric maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: hca_facts
short_description: Gather facts about RDMA adapters, their driver and the host around them
version_added: 1.0.0
description:
  - Finds NVIDIA/Mellanox adapters by a PCI scan, so that cards in recovery mode or without a driver are seen,
    and groups their functions into physical cards. O(vendors) adds those of Broadcom and Intel.
  - Reads sysfs and C(devlink) first, and asks C(mstflint) and C(mstconfig), or C(flint) and C(mlxconfig), only for
    what those lack and O(gather) names. Cards are asked side by side.
  - A tool that is missing, denied, crashing or hanging costs only the values that it alone gives. They are V(null),
    and RV(ansible_facts.hca.gaps) says why.
  - The vendor tools, and a card's part and serial number, need root.
author: rdma.fabric maintainers (!UNKNOWN)
attributes:
  check_mode:
    description: Can run in check mode.
    support: full
    details: Nothing on the host is changed in any mode.
  diff_mode:
    description: Returns what has changed in diff mode.
    support: N/A
    details: Nothing on the host is changed.
options:
  gather:
    description: The costlier facts to gather. An empty list gives the quickest answer that an audit can use.
    type: list
    elements: str
    choices:
      security: Security attributes and the original PSID, from C(mstflint).
      reporters: The devlink health reporters that have had an error, even if the kernel log shows none.
      nvconfig: Firmware settings, from C(mstconfig).
      part_number: The part number from C(mstflint), where the card's label cannot be read.
      bluefield_mode: The firmware settings of BlueField cards alone, and how those in DPU mode can be restarted.
      driver_origin: Whether an C(OFED-internal) of 24.04 to 24.10 is DOCA, or MLNX_OFED that was built from source.
      sriov: Other vendors' SR-IOV functions, and the VFs that are set to come back at boot.
      boot: The boot loader, and the kernel arguments that it has stored.
      driver_files: The driver's modules on disk, even where only the inbox driver is installed.
      roce: Each Ethernet port's PFC and DSCP map, from C(dcb), and its ToS, for which a folder is made in configfs and
        removed again.
      pcie: Read request sizes, and ACS redirection around each card.
      usage: What a reset of each card, or a reboot of the host, would cut off.
      link: Error rates, FEC, the firmware's verdict and the module of each port, from C(mstlink) or C(ethtool).
    default: [security, nvconfig, part_number]
  vendors:
    description:
      - Whose cards are RV(ansible_facts.hca.adapters). The RDMA devices of any other are among C(other_devices).
      - Broadcom's and Intel's cards are read through sysfs and C(devlink). A snapshot always holds every vendor's.
    type: list
    elements: str
    choices: [nvidia, broadcom, intel]
    default: [nvidia]
    version_added: 1.1.0
  exclude:
    description:
      - Cards that are not to be queried, as devices (PCI address, interface or RDMA name, with wildcards) or
        as selectors with the keys C(device), C(psid), C(board_id), C(part_number), C(family), C(vendor) and
        C(link_layer).
    type: list
    elements: raw
    default: []
  log_signatures:
    description: Regular expressions to look for in the kernel log, beside those of the built-in advisories.
    type: list
    elements: str
    default: []
  setting_elements:
    description: Elements of arrays among the firmware settings, such as V(NAME[3]), which are shown only when named.
    type: list
    elements: str
    default: []
  most_vfs:
    description: Read the firmware settings of each card that allows fewer VFs per function than this.
    type: int
    default: 0
  time_limit:
    description: The seconds that one call of a tool may take. The whole module may take 20 times that, or a minute.
    type: float
    default: 30
  record:
    description: Return a snapshot of every source as RV(snapshot), instead of facts.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Gather adapter facts
  rdma.fabric.hca_facts:
    exclude: ["0000:05:00.0"]
  become: true

- name: Show the running firmware of each card
  ansible.builtin.debug:
    msg: "{{ item.device }} {{ item.psid }} {{ item.firmware.running }}"
  loop: "{{ ansible_facts.hca.adapters }}"
"""

RETURN = r"""
ansible_facts:
  description: The facts.
  returned: unless O(record=true)
  type: dict
  contains:
    hca:
      description: Every key is described in the collection's C(docs/facts.md).
      type: dict
      contains:
        adapters:
          description: One entry per physical card, with its firmware, settings, functions, ports and VFs.
          type: list
          elements: dict
        driver:
          description: The driver stack that is installed, and the one that is loaded.
          type: dict
        system:
          description: Kernel, operating system, CPU vendor, command line, IOMMU mode and lockdown.
          type: dict
        kernel_log:
          description: The signatures found in the log of this boot and the last.
          type: dict
        gaps:
          description: Each source that gave no answer, with the reason.
          type: list
          elements: dict
snapshot:
  description: A recording that C(fabric_snapshot) can audit.
  returned: when O(record=true)
  type: dict
"""

import json
from typing import TYPE_CHECKING

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base import quick_start  # noqa: F401  # pylint: disable=unused-import

# isort: split
from ..module_utils import gather
from ..module_utils.base.boundary import finish
from ..module_utils.base.deadline import deadline
from ..module_utils.base.live import DEFAULT_TIME_LIMIT, LiveMachine
from ..module_utils.base.machine import Data

if TYPE_CHECKING:
    from ..module_utils.model.results import FactsResult


def observe(params: Data) -> "FactsResult":
    machine, request = LiveMachine(params["time_limit"]), gather.Request.of(params)
    with deadline(params["time_limit"]):
        if params["record"]:
            return {"snapshot": gather.record(machine, request)}
        return {"ansible_facts": {"hca": gather.gather(machine, request)}}


def as_unicode(result: "FactsResult") -> "FactsResult":
    """The name of an interface or a file need not be UTF-8, and Ansible refuses a result that is not."""
    text = json.dumps(result, ensure_ascii=False).encode("utf-8", "surrogateescape").decode("utf-8", "replace")
    repaired: "FactsResult" = json.loads(text)
    return repaired


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "gather": {
                "type": "list",
                "elements": "str",
                "choices": list(gather.TOPICS),
                "default": ["security", "nvconfig", "part_number"],
            },
            "vendors": {
                "type": "list",
                "elements": "str",
                "choices": ["nvidia", "broadcom", "intel"],
                "default": ["nvidia"],
            },
            "exclude": {"type": "list", "elements": "raw", "default": []},
            "log_signatures": {"type": "list", "elements": "str", "default": []},
            "setting_elements": {"type": "list", "elements": "str", "default": []},
            "most_vfs": {"type": "int", "default": 0},
            "time_limit": {"type": "float", "default": DEFAULT_TIME_LIMIT},
            "record": {"type": "bool", "default": False},
        },
        supports_check_mode=True,
    )
    finish(module, lambda: as_unicode(observe(module.params)))


if __name__ == "__main__":
    main()
