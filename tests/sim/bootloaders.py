"""Boot loaders: their files, their tools, and the command line that each gives the kernel.

Host.bootloader is one of KINDS, or {"kind": ..., "kernels": [...]} with the default kernel first. The arguments of
Host.cmdline are installed. GRUB's generator runs the files through a real shell, as the real one does.
"""

import os
import re
import sys

# For each kind: GRUB's folder, and the tools.
KINDS = {
    "grub": ("/boot/grub", ["update-grub", "grub-mkconfig"]),  # Debian and Ubuntu
    "suse": ("/boot/grub2", ["grub2-mkconfig"]),
    "grubby": ("/boot/grub2", ["grubby"]),  # RHEL 9: arguments in each BLS entry
    "kernelopts": ("/boot/grub2", ["grubby"]),  # RHEL 8: arguments in grubenv
    "old-grubby": ("/boot/grub2", ["grubby"]),  # RHEL 7 and Amazon Linux 2: arguments in grub.cfg
    "systemd-boot": (None, []),
    "proxmox": (None, ["proxmox-boot-tool", "mount", "umount"]),
    "proxmox-grub": ("/boot/grub", ["proxmox-boot-tool", "mount", "umount"]),
}
PROXMOX_ESP = "/dev/disk/by-uuid/5EED-0001"  # a folder stands for the partition
_LOADER_INFO = "/sys/firmware/efi/efivars/LoaderInfo-4a67b082-0a4c-41cf-b6c7-440b29bb8c4f"
_ENTRIES = "/boot/loader/entries"
_KERNEL_LINE = r"^\s*linux(?:16)?\s+(\S+) *(.*)$"
_SOURCE = """set -e
for file; do if [ -e "$file" ]; then . "$file"; fi; done
printf '%s\\0%s' "$GRUB_CMDLINE_LINUX" "$GRUB_CMDLINE_LINUX_DEFAULT"
"""


def _kind(host):
    return host.bootloader if isinstance(host.bootloader, str) else host.bootloader["kind"]


def _kernels(host):
    return [host.kernel] if isinstance(host.bootloader, str) else host.bootloader.get("kernels", [host.kernel])


def _read(path):
    with open(path, errors="surrogateescape") as file:
        return file.read()


def _put(path, text):
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "w", errors="surrogateescape") as file:
        file.write(text)


def _root(host):
    return next((word for word in host.cmdline.split() if word.startswith("root=")), "root=/dev/sda2")


def installed(host):
    return KINDS[_kind(host)][1]


def changes(call):
    return call.name not in ("grubby", "mount", "umount")


def install(host, root):
    kind, folder = _kind(host), KINDS[_kind(host)][0]
    own = " ".join(word for word in host.cmdline.split() if not re.match("BOOT_IMAGE=|root=|ro$", word))
    whole = f"{_root(host)} ro {own}".strip()
    files = {f"/boot/vmlinuz-{kernel}": "" for kernel in _kernels(host)}
    if folder:
        defaults = f'GRUB_CMDLINE_LINUX_DEFAULT="{own}"\nGRUB_CMDLINE_LINUX=""\n'
        defaults = f'GRUB_CMDLINE_LINUX="{own}"\n' if "grubby" in installed(host) else defaults
        files["/etc/default/grub"] = f"# Read when grub.cfg is generated.\nGRUB_TIMEOUT=5\n{defaults}"
        files[f"{folder}/grub.cfg"] = _menu(host, *((own, "") if kind == "old-grubby" else ("", own)))
        options = f"kernelopts={whole}\n" * (kind == "kernelopts")
        files[f"{folder}/grubenv"] = f"# GRUB Environment Block\n{options}boot_success=1\n".ljust(1024, "#")
    else:
        host.files.setdefault(_LOADER_INFO, b"\6\0\0\0" + "systemd-boot 252\0".encode("utf-16-le"))
    if kind in ("grubby", "systemd-boot", "proxmox"):
        files["/etc/kernel/cmdline"] = f"{whole}\n"
    if kind in ("grubby", "kernelopts"):
        files[f"{folder}/grub.cfg"] = "### BEGIN /etc/grub.d/10_linux ###\ninsmod blscfg\nblscfg\n"
        files |= _entries(host, _ENTRIES, f"{'$kernelopts' if kind == 'kernelopts' else whole} $tuned_params")
    elif kind == "systemd-boot":
        files |= _entries(host, _ENTRIES, whole)
    elif kind == "proxmox":
        files |= _entries(host, f"{PROXMOX_ESP}/loader/entries", whole)
    elif kind == "proxmox-grub":
        files[f"{PROXMOX_ESP}/grub/grub.cfg"] = files[f"{folder}/grub.cfg"]
    if kind.startswith("proxmox"):
        files["/etc/kernel/proxmox-boot-uuids"] = f"{os.path.basename(PROXMOX_ESP)}\n"
    for path, text in files.items():
        _put(root + path, text)


def _entries(host, folder, options):
    return {
        f"{folder}/{host.machine_id}-{kernel}.conf": f"title Linux ({kernel})\nversion {kernel}\n"
        f"linux /vmlinuz-{kernel}\ninitrd /initramfs-{kernel}.img\noptions {options}\n"
        for kernel in _kernels(host)
    }


def _menu(host, always, usually):
    command = "linux16" if _kind(host) == "old-grubby" else "linux"
    text = 'set default="0"\n### BEGIN /etc/grub.d/10_linux ###\n'
    for kernel in _kernels(host):
        for title, args in ((kernel, f"{always} {usually}"), (f"{kernel} (recovery mode)", f"single {always}")):
            text += f"menuentry 'Linux {title}' {{\n\t{command}\t/boot/vmlinuz-{kernel} {_root(host)} ro {args}\n}}\n"
    return text + "### END /etc/grub.d/10_linux ###\n"


def _generate(call, target):
    import glob
    import subprocess

    if not call.is_root:
        print(f"{call.name}: You must run this as root", file=sys.stderr)
        return 1
    drop_ins = sorted(glob.glob("/etc/default/grub.d/*.cfg")) if _kind(call.host) != "suse" else []
    shell = subprocess.run(
        ["sh", "-c", _SOURCE, call.name, "/etc/default/grub", *drop_ins], stdout=subprocess.PIPE, check=False
    )
    if shell.returncode == 0 and "no-effect" not in call.faults:
        _put(target, _menu(call.host, *shell.stdout.decode(errors="surrogateescape").split("\0")))
    return shell.returncode or int("late-failure" in call.faults)


def update_grub(call):
    return _generate(call, "/boot/grub/grub.cfg")


def grub_mkconfig(call):
    return _generate(call, call.arguments[call.arguments.index("-o") + 1])


grub2_mkconfig = grub_mkconfig


def proxmox_boot_tool(call):
    if _kind(call.host) == "proxmox-grub":
        return _generate(call, f"{PROXMOX_ESP}/grub/grub.cfg")
    if "no-effect" not in call.faults:
        options = _read("/etc/kernel/cmdline").partition("\n")[0]
        for path, text in _entries(call.host, f"{PROXMOX_ESP}/loader/entries", options).items():
            _put(path, text)
    return 0


def mount(call):
    import shutil

    shutil.copytree(*call.arguments[-2:], dirs_exist_ok=True)


def umount(call):
    import shutil

    shutil.rmtree(call.arguments[-1])
    os.mkdir(call.arguments[-1])


def _bootable(host, root):
    """Return kernel and arguments of each entry that the loader really reads, the default first."""
    kind, folder = _kind(host), KINDS[_kind(host)][0]
    top = root + PROXMOX_ESP if kind.startswith("proxmox") else f"{root}/boot"
    menu = _read(f"{top}/{os.path.basename(folder)}/grub.cfg") if folder else "blscfg"
    if "blscfg" not in menu:
        return re.findall(_KERNEL_LINE, menu, re.MULTILINE)
    found = []
    for name in sorted(os.listdir(f"{top}/loader/entries"), key=lambda name: _kernels(host)[0] not in name):
        text = _read(f"{top}/loader/entries/{name}")
        options = " ".join(re.findall(r"^options\s+(.*)$", text, re.MULTILINE))
        found.append(("/boot" + re.search(_KERNEL_LINE, text, re.MULTILINE)[1], options))
    return found


def _environment(host, root):
    folder = KINDS[_kind(host)][0]
    return dict(re.findall(r"^(\w+)=(.*)$", _read(f"{root}{folder}/grubenv"), re.MULTILINE)) if folder else {}


def grubby(call):
    """Only its queries. It fills in $kernelopts, and no other variable."""
    if not call.is_root:
        print("grep: /boot/grub2/grubenv: Permission denied", file=sys.stderr)
        return 1
    entries = _bootable(call.host, "")
    if call.arguments == ["--default-kernel"]:
        print(entries[0][0])
        return 0
    if call.arguments not in (["--info=ALL"], ["--info=DEFAULT"]):
        print(f"grubby: the simulator does not know {' '.join(call.arguments)}", file=sys.stderr)
        return 1
    quote = "" if _kind(call.host) == "old-grubby" else '"'
    for index, (kernel, options) in enumerate(entries if call.arguments == ["--info=ALL"] else entries[:1]):
        words = options.replace("$kernelopts", _environment(call.host, "").get("kernelopts", "$kernelopts")).split()
        args = " ".join(word for word in words if not word.startswith("root="))
        print(f'index={index}\nkernel={quote}{kernel}{quote}\nargs="{args}"')
        print("".join(f"root={quote}{word[5:]}{quote}\n" for word in words if word.startswith("root=")), end="")
        print(f"title={quote}Linux ({kernel.partition('-')[2]}){' (recovery mode)' * ('single' in words)}{quote}")
    return 0


def kernel_command_line(host, root):
    kernel, options = _bootable(host, root)[0]
    if not KINDS[_kind(host)][0]:
        return " ".join(options.split())
    environment = _environment(host, root)
    options = re.sub(r"\\(.)|\$(\w+)", lambda found: found[1] or environment.get(found[2], ""), options)
    return " ".join([f"BOOT_IMAGE={kernel}", *options.split()])
