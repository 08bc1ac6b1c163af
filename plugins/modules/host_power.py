#!/usr/bin/python
# Copyright: rdma.fabric maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: host_power
short_description: Read a host's UUID and serial numbers, or shut it down for a power cycle (internal)
version_added: 1.1.0
description:
  - Returns what a BMC can know the host by. With O(shut_down), it tells the operating system to power off instead.
  - This is no public interface, and may change in any release. Use the playbooks and the roles.
author: rdma.fabric maintainers (!UNKNOWN)
options:
  shut_down:
    description: The ID of the boot to end. A host in any other boot refuses.
    type: str
"""

EXAMPLES = r"""
- name: Remediate the hosts of this play, through the role that power-cycles them
  ansible.builtin.import_role:
    name: rdma.fabric.rollout
"""

RETURN = r"""
identity:
  description: The UUID, the serial number and the board's serial number.
  returned: without O(shut_down)
  type: list
  elements: str
refusal:
  description: Why the host does not shut down, or V(null).
  returned: with O(shut_down)
  type: str
"""

from typing import TYPE_CHECKING, Optional

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base.boundary import finish
from ..module_utils.base.errors import FabricError, Unreadable
from ..module_utils.base.live import LiveMachine
from ..module_utils.power import host

if TYPE_CHECKING:
    from ..module_utils.model.results import HostPowerResult


def work(boot_id: Optional[str], check_mode: bool) -> "HostPowerResult":
    """A refusal is a result, since a module that the shutdown kills fails too."""
    if not boot_id:
        host.require_shutdown()
        return {"identity": list(host.identity(LiveMachine()))}
    try:
        if not check_mode:
            host.shut_down(LiveMachine(), boot_id)
    except FabricError as error:
        if not (isinstance(error, Unreadable) and error.kind == Unreadable.TIMED_OUT):
            return {"refusal": str(error)}
    return {"changed": True, "refusal": None}


def main() -> None:
    module = AnsibleModule(argument_spec={"shut_down": {"type": "str"}}, supports_check_mode=True)
    finish(module, lambda: work(module.params["shut_down"], module.check_mode))


if __name__ == "__main__":
    main()
