# Copyright: rdma.fabric maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
name: fabric_summary
type: aggregate
short_description: Show the summary of rdma.fabric last, and notice lost connections
description:
  - Loads by itself with the collection's playbooks.
  - Sets the exit status to 2 if the run fails or was left unfinished, and no task has said so.
author: rdma.fabric maintainers (!UNKNOWN)
"""

from typing import Any

from ansible.plugins.callback import CallbackBase


def _events() -> Any:
    # Ansible loads this file before it knows where the collection is.
    from ansible_collections.rdma.fabric.plugins.plugin_utils.runtime.garbage import seldom_collected

    with seldom_collected():
        from ansible_collections.rdma.fabric.plugins.plugin_utils.runtime import events

    return events


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "fabric_summary"
    CALLBACK_NEEDS_ENABLED = False

    def v2_playbook_on_start(self, playbook: Any) -> None:
        from ansible_collections.rdma.fabric.plugins.plugin_utils.runtime import packing

        packing.start()

    def v2_playbook_on_play_start(self, play: Any) -> None:
        _events().play_started()

    def v2_runner_on_unreachable(self, result: Any) -> None:
        host = result.host if hasattr(result, "host") else result._host
        _events().connection_lost(str(host.name), str(result.task_name))

    def v2_playbook_on_stats(self, stats: Any) -> None:
        _events().playbook_ended(bool(stats.processed), any(stats.failures.values()), any(stats.dark.values()))
