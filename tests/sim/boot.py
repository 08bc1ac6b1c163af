"""Bring a host that has gone down back up. Whoever next knocks on it does this, from outside."""

import time
from pathlib import Path

from . import assemble, kernel, rootfs, session, store, tools
from .card.memory import Memory


def cut_power(root):
    """End every process on the host, and leave it ready for new ones."""
    power = Path(store.path(root, "power"))
    power.write_bytes(b"cut")
    with store.lock(root, "power"):
        power.write_bytes(b"")


def finish(root):
    with store.lock(root, "boot"):
        down_until = store.load(root).down_until
        if down_until is None:
            return
        if down_until != store.BOOTING:
            with store.Edit(root) as host:
                cut_power(root)
                _start_kernel(root, host)
                host.down_until = store.BOOTING
        done = session.execute(root, store.load(root), ["/.sim/bin/init"])
        if done.returncode:
            raise RuntimeError(f"The simulated init failed:\n{done.stderr.decode()}")
        with store.Edit(root, redraw=False) as host:
            host.down_until = None


def _start_kernel(root, host):
    rootfs.forget(root, host)
    if loaders := tools.bootloaders(host):
        host.cmdline = loaders.kernel_command_line(host, root) or host.cmdline
    host.boots += 1
    host.boot_id = assemble.new_boot_id()
    host.previous_booted_at, host.booted_at = host.booted_at, time.time() - 30
    host.previous_log, host.log = None if host.stateless else host.log, []
    host.driver.loaded = None
    host.active_units, host.aer = [], {}
    host.cm_folders, host.config_bytes = [], {}
    host.processes = [process for process in host.processes if process.survives_reboot]
    for card in host.cards:
        card.burning = None
        Memory(root, card).clear()
        for port in card.all_ports:
            port.counters = {}
        kernel.start_card(card, host.power_was_cut)
        for pf in card.pfs:
            kernel.restart_driver(host, card, pf, keep_vfs=False)
            pf.driver, pf.driver_override, pf.rdma, pf.autoprobe = "auto", None, None, True
        for port in card.all_ports:
            port.enabled = True
