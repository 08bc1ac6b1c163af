"""Ansible's way into a simulated host."""

import sys
from pathlib import Path

from ansible.errors import AnsibleConnectionFailure, AnsibleError, AnsibleFileNotFound
from ansible.plugins.connection import ConnectionBase

sys.path.append(str(Path(__file__).resolve().parents[2]))

from sim import session

DOCUMENTATION = """
name: simulated
short_description: Run tasks inside a simulated host
description: Enters the host's namespaces, and fails as SSH does when the host is down or the line drops.
author: rdma.fabric maintainers (!UNKNOWN)
extends_documentation_fragment: [connection_pipelining]
options:
  root:
    description: The host's root folder.
    vars: [{name: ansible_simulated_root}]
"""


class Connection(ConnectionBase):
    transport = "simulated"
    has_pipelining = True

    def _connect(self):
        self._connected = True
        return self

    def _run(self, argv, stdin=b"", become=False):
        try:
            return session.connect(str(self.get_option("root")), argv, stdin, become)
        except session.Unreachable as error:
            raise AnsibleConnectionFailure(f"Failed to connect to the host via ssh: {error}") from None

    def exec_command(self, cmd, in_data=None, sudoable=True):
        super().exec_command(cmd, in_data=in_data, sudoable=sudoable)
        marker = self.become.success if self.become and sudoable else None
        become = bool(marker and marker in cmd)
        result = self._run(["/bin/sh", "-c", str(cmd)], in_data or b"", become)
        stdout = result.stdout.replace(f"{marker}\n".encode(), b"", 1) if become else result.stdout
        return result.returncode, stdout, result.stderr

    def put_file(self, in_path, out_path):
        super().put_file(in_path, out_path)
        if not Path(in_path).exists():
            raise AnsibleFileNotFound(f"file or module does not exist: {in_path}")
        result = self._run(["/bin/sh", "-c", 'cat > "$0"', str(out_path)], Path(in_path).read_bytes())
        if result.returncode:
            raise AnsibleError(f"failed to transfer file to {out_path}: {result.stderr.decode()}")

    def fetch_file(self, in_path, out_path):
        super().fetch_file(in_path, out_path)
        result = self._run(["cat", str(in_path)])
        if result.returncode:
            raise AnsibleError(f"failed to transfer file from {in_path}: {result.stderr.decode()}")
        Path(out_path).write_bytes(result.stdout)

    def reset(self):
        self.close()

    def close(self):
        self._connected = False
