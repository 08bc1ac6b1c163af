"""One running guest. All its state is in its own folder, so several can run at once."""

import json
import os
import shlex
import signal
import socket
import subprocess
import time
from pathlib import Path

from .commands import LabError, run
from .image import HOSTNAME, MANAGEMENT_MAC

# Each CPU vendor with its IOMMU. With interrupt remapping the guest panics on AMD's.
IOMMU_DEVICES = {"intel": "intel-iommu,intremap=on,caching-mode=on", "amd": "amd-iommu,intremap=off", "none": None}
BOOT_SECONDS = 600
STOP_SECONDS = 60


class Guest:
    def __init__(self, folder):
        self.folder = Path(folder).resolve()
        self.console = self.folder / "console.log"
        self.inventory = self.folder / "inventory.yml"
        self._disk = self.folder / "disk.qcow2"
        self._pid_file = self.folder / "qemu.pid"
        self._ssh_config = self.folder / "ssh_config"

    def up(self, image, iommu):
        """Boots a pristine copy of the image, and returns when it runs commands."""
        if self._pid():
            raise LabError(f"A guest already runs in {self.folder}; stop it with `down`, or name another --dir")
        self.folder.mkdir(parents=True, exist_ok=True)
        run("qemu-img", "create", "-f", "qcow2", "-F", "raw", "-b", image / "disk.raw", self._disk)
        port = _free_port()
        self._write_ssh_config(image, port)
        self._write_inventory(port)
        try:
            run("qemu-system-x86_64", *self._qemu_arguments(iommu, port), cwd=self.folder)
            self._wait_for_ssh()
        except BaseException:
            self.down()
            raise

    def down(self):
        """Stops the guest, if it runs, and discards its disk. The console log stays."""
        pid = self._pid()
        if pid:
            os.kill(pid, signal.SIGTERM)
            if not _wait_until(lambda: not _is_qemu_of(pid, self._pid_file), STOP_SECONDS):
                raise LabError(f"QEMU (process {pid}) did not stop within {STOP_SECONDS} s")
        for file in (self._disk, self._pid_file, self._ssh_config, self.inventory):
            file.unlink(missing_ok=True)

    def ssh_command(self, *command):
        if not self._pid():
            raise LabError(f"No guest runs in {self.folder}; start one with `up`. Its last output is in console.log")
        return ["ssh", "-F", str(self._ssh_config), HOSTNAME, *command]

    def _pid(self):
        try:
            pid = int(self._pid_file.read_text())
        except (FileNotFoundError, ValueError):
            return None
        return pid if _is_qemu_of(pid, self._pid_file) else None

    def _qemu_arguments(self, iommu, port):
        vendor = "AuthenticAMD" if iommu == "amd" else "GenuineIntel"
        options = [
            ("-machine", "q35,kernel-irqchip=split"),
            # Never KVM: where it is nested it can exist and still hang the guest.
            ("-accel", "tcg"),
            ("-cpu", f"qemu64,vendor={vendor}"),
            ("-smp", "2"),
            ("-m", "2G"),
            ("-display", "none"),
            ("-serial", f"file:{self.console.name}"),
            ("-pidfile", self._pid_file),
            ("-device", IOMMU_DEVICES[iommu]),  # ahead of the devices that it serves
            ("-drive", f"id=disk,if=none,cache=unsafe,file={self._disk.name}"),
            ("-device", "virtio-blk-pci,addr=2,drive=disk,bootindex=0"),
            ("-netdev", f"user,id=management,restrict=on,hostfwd=tcp:127.0.0.1:{port}-:22"),
            ("-device", f"virtio-net-pci,addr=3,netdev=management,romfile=,mac={MANAGEMENT_MAC}"),
            ("-device", "virtio-rng-pci,addr=4"),
            *_sriov_card(1),
            *_sriov_card(2),
        ]
        return ["-nodefaults", "-daemonize", *(word for option in options if option[1] for word in option)]

    def _write_ssh_config(self, image, port):
        settings = {
            "HostName": "127.0.0.1",
            "Port": port,
            "User": "root",
            "IdentityFile": f'"{image / "key"}"',
            "IdentitiesOnly": "yes",
            "HostKeyAlias": HOSTNAME,
            "UserKnownHostsFile": f'"{image / "known_hosts"}"',
            "StrictHostKeyChecking": "yes",
            "UpdateHostKeys": "no",
            "BatchMode": "yes",
            "ConnectTimeout": 20,
            "LogLevel": "ERROR",
        }
        self._ssh_config.write_text("".join(f"{name} {value}\n" for name, value in settings.items()))

    def _write_inventory(self, port):
        variables = {
            "ansible_host": "127.0.0.1",
            "ansible_port": port,
            "ansible_user": "root",
            "ansible_ssh_common_args": shlex.join(["-F", str(self._ssh_config)]),
            "ansible_ssh_timeout": 60,
            "ansible_pipelining": True,
            "ansible_python_interpreter": "/usr/bin/python3",
        }
        # JSON is YAML too, and the lab then needs only the standard library.
        self.inventory.write_text(json.dumps({"all": {"hosts": {HOSTNAME: variables}}}, indent=2) + "\n")

    def _wait_for_ssh(self):
        # QEMU accepts connections on the port long before sshd does, so only a command proves anything.
        def answers():
            probe = subprocess.run(self.ssh_command("true"), stdin=subprocess.DEVNULL, capture_output=True, check=False)
            return probe.returncode == 0

        if not _wait_until(answers, BOOT_SECONDS):
            raise LabError(f"The guest did not answer over SSH within {BOOT_SECONDS} s; see {self.console}")


def _sriov_card(number):
    """An igb card on a PCIe bus of its own, cabled to the other card and to nothing else."""
    return [
        ("-device", f"pcie-root-port,id=slot{number},addr={4 + number},chassis={number}"),
        ("-netdev", f"hubport,id=cable{number},hubid=1"),
        ("-device", f"igb,bus=slot{number},netdev=cable{number},mac=52:54:00:fa:b{number}:00"),
    ]


def _is_qemu_of(pid, pid_file):
    """A stale file can name a process that has nothing to do with the lab."""
    try:
        return os.fsencode(pid_file) in Path(f"/proc/{pid}/cmdline").read_bytes().split(b"\0")
    except (FileNotFoundError, ProcessLookupError):
        return False


def _free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def _wait_until(condition, seconds):
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.5)
    return True
