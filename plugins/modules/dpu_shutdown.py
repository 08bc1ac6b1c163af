#!/usr/bin/python
# Copyright: rdma.fabric maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: dpu_shutdown
short_description: Shut down the Arm system of NVIDIA BlueField cards, before their host restarts
version_added: 1.1.0
description:
  - Asks each card in DPU mode to shut its operating system down, and waits until the card says that it is off.
  - The card then passes no traffic. Reboot or power-cycle the host next, which starts the card with its stored
    firmware and settings.
  - A card that anything uses, a multi-host card and a zero-trust host are refused. If one card is refused, none is
    shut down. Other cards, and a BlueField in NIC mode, are left as they are.
author: rdma.fabric maintainers (!UNKNOWN)
extends_documentation_fragment: rdma.fabric.attributes
requirements:
  - root
  - a release of the vendor's firmware tools that offers reset level 1, such as 4.31
seealso:
  - module: rdma.fabric.hca_reset
options:
  devices:
    description: The cards, each as the PCI address of any of its functions, an interface or an RDMA device.
    type: list
    elements: str
    required: true
  timeout:
    description: The seconds to wait, once the tool has returned, for a card to say that its system is off.
    type: float
    default: 60
  journal:
    description: Write each shutdown to the host's journal. By default, unless the host is stateless.
    type: bool
"""

EXAMPLES = r"""
- name: Shut the Arm system down
  rdma.fabric.dpu_shutdown:
    devices: [mlx5_0]
  become: true

- name: Start the card and the host again
  ansible.builtin.reboot:
  become: true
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
      description: Whether the card was asked to shut down.
      type: bool
    failed:
      description: Whether the card was refused, or did not say in time that its system is off.
      type: bool
    msg:
      description: What happened, and what to do next.
      type: str
journal:
  description: The entries for the journal, whatever O(journal) says.
  returned: always
  type: list
  elements: dict
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base.boundary import finish
from ..module_utils.base.live import LiveMachine
from ..module_utils.vendors.nvidia import bluefield_shutdown


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "devices": {"type": "list", "elements": "str", "required": True},
            "timeout": {"type": "float", "default": 60},
            "journal": {"type": "bool"},
        },
        supports_check_mode=True,
    )
    params = module.params
    options = bluefield_shutdown.Options(params["journal"], params["timeout"], module.check_mode)
    finish(module, lambda: bluefield_shutdown.run(LiveMachine(), params["devices"] or [], options))


if __name__ == "__main__":
    main()
