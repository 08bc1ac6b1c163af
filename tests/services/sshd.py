"""A real sshd on loopback, behind which the hosts of a simulated fleet are reached."""

import contextlib
import os
import shlex
import socket
from pathlib import Path

from tests.sim import session

from .daemons import LOOPBACK, Daemons, find_programs, free_ports, run

_SERVER = """\
ListenAddress {loopback}:{port}
HostKey {folder}/key
AuthorizedKeysFile {folder}/key.pub
PidFile none
StrictModes no
PasswordAuthentication no
KbdInteractiveAuthentication no
MaxStartups 100
AcceptEnv SIMULATED_HOST
# Keeps the login shell from reading this user's start-up files, which would slow every command.
SetEnv HOME={folder}
ForceCommand . "{folder}/enter-$SIMULATED_HOST"
"""
_CLIENT = """\
Host *
  HostName {loopback}
  Port {port}
  IdentityFile {folder}/key
  IdentitiesOnly yes
  UserKnownHostsFile {folder}/known_hosts
"""


@contextlib.contextmanager
def over_ssh(fleet):
    """Yield the variables that make Ansible reach the fleet through sshd. Only pipelined modules get through."""
    programs = find_programs(("sshd", "ssh-keygen"), "install Debian's openssh-server")
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)
    with Daemons() as daemons:
        folder, (port,) = daemons.folder, free_ports(1)
        fields = {"folder": folder, "port": port, "loopback": LOOPBACK}
        run(programs["ssh-keygen"], "-q", "-t", "ed25519", "-N", "", "-f", folder / "key")
        (folder / "known_hosts").write_text(f"[{LOOPBACK}]:{port} {(folder / 'key.pub').read_text()}")
        (folder / "sshd_config").write_text(_SERVER.format(**fields))
        names = "".join(f"Host {host.name}\n  SetEnv SIMULATED_HOST={host.name}\n" for host in fleet)
        (folder / "ssh_config").write_text(names + _CLIENT.format(**fields))
        for host in fleet:
            _write_entrance(folder, host)
        daemons.start("sshd", programs["sshd"], "-D", "-e", "-f", folder / "sshd_config")
        daemons.wait_until(lambda: _listens(port), "sshd listens")
        yield {
            "ansible_connection": "ssh",
            "ansible_user": run("id", "-un").strip(),
            # Each run connects anew, as a nightly audit does.
            "ansible_ssh_args": f"-F {folder}/ssh_config -C -o ControlMaster=auto -o ControlPersist=2s",
            "ansible_control_path_dir": str(folder),
        }


def _write_entrance(folder, host):
    host.run("true")  # writes what /proc has of the moment
    words, variables = session.entrance(host.root, host.state)
    command = shlex.join(["env", "-i", *(f"{name}={value}" for name, value in variables.items()), *words])
    (folder / f"enter-{host.name}").write_text(f'exec {command} /bin/sh -c "$SSH_ORIGINAL_COMMAND"\n')


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0
