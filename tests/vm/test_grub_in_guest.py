"""kernel_args with Debian's own grub-mkconfig. The Molecule scenario `vm` covers the reboot."""

import json

import pytest

SAVE = "tar -C / -cf /root/grub.tar etc/default/grub etc/default/grub.d etc/grub.d boot/grub/grub.cfg"
RESTORE = "rm -rf /etc/default/grub.d /etc/grub.d; tar -C / -xf /root/grub.tar; rm /root/grub.tar"
STATE = "/var/lib/rdma-fabric"
DROP_IN = "/etc/default/grub.d/50-cloud.cfg"
CLOUD = """# The image's own.
GRUB_CMDLINE_LINUX='console=ttyS0 mitigations=off intel_iommu=off,sp_off'
GRUB_CMDLINE_LINUX_DEFAULT="console=tty0 \\
    iommu.strict=1 \\
    \\$tuned_params"
"""


@pytest.fixture
def lab(guest):
    guest.run(f"mkdir -p /etc/default/grub.d; {SAVE}; if [ -e {STATE} ]; then mv {STATE} {STATE}.kept; fi")
    yield guest
    guest.run(f"{RESTORE}; rm -rf {STATE}; if [ -e {STATE}.kept ]; then mv {STATE}.kept {STATE}; fi")


def store(guest, folder):
    task = {"rdma.fabric.kernel_args": {"present": ["intel_iommu=on", "panic=7"], "absent": ["iommu.strict"]}}
    playbook = folder / "store.yml"
    playbook.write_text(json.dumps([{"hosts": "lab", "gather_facts": False, "tasks": [task]}]))
    return guest.play(playbook, folder=folder)


def test_a_drop_in_is_edited_and_restored_when_the_generator_fails(lab, tmp_path):
    lab.run(f"cat >{DROP_IN}", CLOUD.encode())
    lab.run("cat >/etc/grub.d/00_broken; chmod +x /etc/grub.d/00_broken", b"#!/bin/sh\necho no room >&2; exit 1\n")
    files = f"cat /etc/default/grub {DROP_IN} /boot/grub/grub.cfg"
    before = lab.run(files)
    failed = store(lab, tmp_path)
    assert failed.status == 2 and "no room. The boot configuration is as it was." in failed.output, failed.output
    assert lab.run(files) == before

    lab.run("rm /etc/grub.d/00_broken")
    done = store(lab, tmp_path)
    assert done.status == 0, done.output
    edited = CLOUD.replace("off,sp_off", "on,sp_off panic=7").replace("    iommu.strict=1 \\\n", "")
    assert lab.run(f"cat {DROP_IN}").decode() == edited
    kernel = lab.run(r"grep -m1 '^\slinux' /boot/grub/grub.cfg").decode().partition(" ro ")[2]
    assert " ".join(kernel.split()) == (
        "console=ttyS0 mitigations=off intel_iommu=on,sp_off panic=7 console=tty0 $tuned_params"
    )
