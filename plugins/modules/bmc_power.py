#!/usr/bin/python
# Copyright: rdma.fabric maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: bmc_power
short_description: Talk to another host's BMC, for a power cycle (internal)
version_added: 1.1.0
description:
  - Runs on the host that C(via) names in C(fabric_power), and proves that a BMC belongs to a host.
  - With O(system), it waits until that host is off instead, and turns it on again.
  - This is no public interface, and may change in any release. Use the playbooks and the roles.
author: rdma.fabric maintainers (!UNKNOWN)
options:
  bmc:
    description: C(fabric_power) as it was read, without the login.
    type: dict
    required: true
  login:
    description: The user's name, a line break and the password, in Base64.
    type: str
    required: true
  identity:
    description: What M(rdma.fabric.host_power) has returned.
    type: list
    elements: raw
    required: true
  system:
    description: The BMC's name for the host that has been told to shut down.
    type: str
  patience:
    description: The seconds for which each wait may last.
    type: float
    default: 0
"""

EXAMPLES = r"""
- name: Remediate the hosts of this play, through the role that power-cycles them
  ansible.builtin.import_role:
    name: rdma.fabric.rollout
"""

RETURN = r"""
system:
  description: The BMC's name for the host.
  returned: without O(system)
  type: str
boot_id:
  description: The boot of the host on which the module ran.
  returned: without O(system)
  type: str
forced:
  description: Whether the power had to be cut.
  returned: with O(system)
  type: bool
"""

import base64
import time
from typing import TYPE_CHECKING

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base import journal
from ..module_utils.base.boundary import finish
from ..module_utils.base.live import LiveMachine
from ..module_utils.base.machine import Data
from ..module_utils.power import cycle, registry
from ..module_utils.power.identity import Identity
from ..module_utils.power.interface import Bmc, Login

if TYPE_CHECKING:
    from ..module_utils.model.results import BmcResult


def work(params: Data, check_mode: bool) -> "BmcResult":
    # Ansible blanks a secret wherever it occurs in a result. A password such as "root" would garble it, and show.
    login = Login(*base64.b64decode(params["login"]).decode().split("\n"))
    control, host = registry.connect(Bmc(**params["bmc"]), login), Identity(*params["identity"])
    if check_mode or not params["system"]:
        return {"system": cycle.prove(control, host), "boot_id": journal.boot_id(LiveMachine())}
    return {"changed": True, "forced": cycle.Cycle(control, params["system"], params["patience"], time).run(host)}


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "bmc": {"type": "dict", "required": True},
            "login": {"type": "str", "required": True, "no_log": True},
            "identity": {"type": "list", "elements": "raw", "required": True},
            "system": {"type": "str"},
            "patience": {"type": "float", "default": 0},
        },
        supports_check_mode=True,
    )
    finish(module, lambda: work(module.params, module.check_mode))


if __name__ == "__main__":
    main()
