"""Two roles in a play with `serial` each begin once for every batch."""

from ansible_collections.rdma.fabric.plugins.plugin_utils.run import begin
from ansible_collections.rdma.fabric.plugins.plugin_utils.run.spool import Spool
from ansible_collections.rdma.fabric.plugins.plugin_utils.run.state import HOSTS, RUN


def test_each_role_finds_its_own_run_again(tmp_path):
    spool, seen = Spool(tmp_path), []
    for batch in ("n1", "n2", "n3"):
        for role in ("rollout", "verify"):
            begin._switch(spool, role)
            seen.append(sorted(spool.names(HOSTS)))
            spool.write(RUN, "info", {"task": role, "in_role": True})
            spool.write(HOSTS, f"{role} {batch}", {})
    assert seen[:2] == [[], []]
    assert seen[4:] == [["rollout n1", "rollout n2"], ["verify n1", "verify n2"]]
