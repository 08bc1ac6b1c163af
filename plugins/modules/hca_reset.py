#!/usr/bin/python
# Copyright: rdma.fabric maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: hca_reset
short_description: Load the pending firmware and settings of RDMA adapters
version_added: 1.0.0
description:
  - Asks each card that has something pending which resets it supports, and does the lightest that loads the change,
    with C(mstfwreset) or C(mlxfwreset). Where those cannot do it, as under kernel lockdown, it uses C(devlink).
  - Broadcom's and Intel's cards are reset with C(devlink), unless their last flash asked for a reboot or a power cycle.
  - It never reboots the host. What no reset can load is left pending, which is not a failure, and RV(cards[].needs)
    says what would load it.
  - Success is the running version, read afterwards. A reset that failed is not tried again until the host has rebooted.
  - Unless it is a live patch, a reset takes the card's ports down and deletes its VFs. Cards are reset in turn, by a
    process that outlives the connection. A card that another run is burning is refused.
author: rdma.fabric maintainers (!UNKNOWN)
extends_documentation_fragment: rdma.fabric.attributes
requirements:
  - root
  - mstflint, MFT or devlink
notes:
  - C(devlink) cannot be asked beforehand, so where it serves, check mode predicts a reset that the card may decline.
  - Without O(refuse_in_use), a card that the kernel uses, as for Lustre or NVMe over Fabrics, is reset with a warning.
seealso:
  - module: rdma.fabric.hca_firmware
  - module: rdma.fabric.hca_config
options:
  devices:
    description: The cards, each as the PCI address of any of its functions, an interface or an RDMA device.
    type: list
    elements: str
    required: true
    aliases: [device]
  force:
    description: Reset even where nothing is pending. This is not idempotent, and lifts no blocker.
    type: bool
    default: false
  allow_disruption:
    description: Reset a card that has VFs, or whose RDMA device a process has open.
    type: bool
    default: false
  refuse_in_use:
    description:
      - Refuse a card for any use that keeps the playbooks from resetting it, whatever O(allow_disruption) says.
      - That is storage over RDMA, guests, containers, processes, a subnet manager, Ansible's own connection, switchdev
        mode and subfunctions.
    type: bool
    default: false
    version_added: 1.1.0
  restart_dpu:
    description:
      - Load new firmware on a BlueField in DPU mode, if the card offers a synchronised reset. That restarts its Arm
        system with all its services, and can take minutes, so raise O(timeout).
    type: bool
    default: false
    version_added: 1.1.0
  timeout:
    description: The seconds to wait, once the tool has returned, for a card to come back with the change loaded.
    type: float
    default: 120
  journal:
    description: Write each reset to the host's journal. By default, unless the host is stateless.
    type: bool
"""

EXAMPLES = r"""
- name: Load what is pending
  rdma.fabric.hca_reset:
    devices: [mlx5_0, mlx5_2]
    refuse_in_use: true
  become: true
  register: reset

- name: Reboot where a reset will not do
  ansible.builtin.reboot:
  become: true
  when: "'reboot' in reset.cards | map(attribute='needs')"
"""

RETURN = r"""
cards:
  description: One entry per physical card, also when the task fails.
  returned: always
  type: list
  elements: dict
  contains:
    device:
      description: The card's lowest PCI function, or the name as given if it names no card or a busy one.
      type: str
    changed:
      description: Whether the card was reset, or lost its VFs to a reset that the tool then declined.
      type: bool
    failed:
      description: Whether RV(cards[].outcome) is V(failed).
      type: bool
    outcome:
      description: One of V(activated), V(not-needed), V(left-pending) and V(failed), which includes refusals.
      type: str
    needs:
      description: What is left to do, of V(reboot), V(power-cycle) and V(null).
      type: str
    msg:
      description: What happened, and what to do next.
      type: str
    running:
      description: The firmware that the card runs now, or in check mode would run.
      type: str
journal:
  description: The entries for the journal, as C(docs/burning.md) describes them, whatever O(journal) says.
  returned: always
  type: list
  elements: dict
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base.boundary import finish
from ..module_utils.base.live import LiveMachine
from ..module_utils.vendors import resets


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "devices": {"type": "list", "elements": "str", "required": True, "aliases": ["device"]},
            "force": {"type": "bool", "default": False},
            "allow_disruption": {"type": "bool", "default": False},
            "refuse_in_use": {"type": "bool", "default": False},
            "restart_dpu": {"type": "bool", "default": False},
            "timeout": {"type": "float", "default": 120},
            "journal": {"type": "bool"},
        },
        supports_check_mode=True,
    )
    params = module.params
    options = resets.Options(
        force=params["force"],
        allow_disruption=params["allow_disruption"],
        refuse_in_use=params["refuse_in_use"],
        restart_dpu=params["restart_dpu"],
        journal=params["journal"],
        timeout=params["timeout"],
        check_mode=module.check_mode,
    )
    finish(module, lambda: resets.run(LiveMachine(), params["devices"] or [], options, module.warn))


if __name__ == "__main__":
    main()
