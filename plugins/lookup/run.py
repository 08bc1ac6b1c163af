# Copyright: rdma.fabric maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
name: run
short_description: Tell a play of the collection its hosts and waves (internal)
version_added: 1.0.0
description:
  - A play's C(hosts) and C(serial) cannot see inventory variables, so they look up what an earlier step has stored.
  - This is no public interface, and may change in any release. Use the playbooks and the roles.
author: rdma.fabric maintainers (!UNKNOWN)
options:
  _terms:
    description:
      - What to look up, of V(first_play), V(hosts), V(preview), V(rollout), V(sizes), V(strategy), V(verdict),
        V(inquiries) and V(state_host).
      - Or, of the batch's first host, V(is_enrolled), V(is_in_run) or V(shares_traffic_test).
      - Or, of the current host, V(scheduler_host), V(bmc_host) or V(open_wave).
      - Or V(free_fork), which waits until a fork is free, and gives 0 for C(throttle).
    required: true
"""

EXAMPLES = r"""
- name: Audit the hosts of fabric_hosts, through the playbook that looks them up
  ansible.builtin.import_playbook: rdma.fabric.audit
"""

RETURN = r"""
_raw:
  description: Host patterns or names, wave sizes, inquiries, or one boolean.
  type: list
"""

from typing import Any

from ansible.plugins.lookup import LookupBase

from ..plugin_utils.runtime.current import current_run
from ..plugin_utils.runtime.play_hosts import FIRST_HOST_QUERIES, HOST_QUERIES, QUERIES, first_play
from ..plugin_utils.runtime.workers import await_free_fork


class LookupModule(LookupBase):
    def run(self, terms: list[str], variables: Any = None, **kwargs: Any) -> list[Any]:
        if terms[0] == "first_play":
            return first_play(bool(variables["groups"]["all"]), variables.get("ansible_limit") or "")
        if terms[0] == "free_fork":
            await_free_fork()
            return [0]
        if terms[0] in FIRST_HOST_QUERIES:
            return [FIRST_HOST_QUERIES[terms[0]](current_run(), str(variables["ansible_play_batch"][0]))]
        if terms[0] in HOST_QUERIES:
            return [HOST_QUERIES[terms[0]](current_run(), str(variables["inventory_hostname"]))]
        return list(QUERIES[terms[0]](current_run()))
