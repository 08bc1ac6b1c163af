"""A sketch of udev: match simple rules against a device's events, and start what they ask for."""

import os

from . import store, topology

_RULES = "/etc/udev/rules.d"


def _rule_files():
    return [f"{_RULES}/{name}" for name in sorted(os.listdir(_RULES)) if name.endswith(".rules")]


def events(host, addresses, pci_actions):
    """Return (action, subsystem, path) for these functions and their netdevs and RDMA devices."""
    found = []
    for function in topology.functions(host):
        if addresses is None or function.address in addresses:
            found += [(action, "pci", function.path) for action in pci_actions if action != "bind" or function.bound]
            for subsystem in ("net", "infiniband"):
                folder = f"{function.path}/{subsystem}"
                names = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
                found += [("add", subsystem, f"{folder}/{name}") for name in names]
    return found


def announce(addresses, pci_actions=("bind",)):
    """Handle the events of functions that have just appeared: in the background, as udev does."""
    if not _rule_files() or os.fork():
        return
    try:
        os.setsid()
        quiet = os.open("/dev/null", os.O_RDWR)
        for descriptor in range(3):
            os.dup2(quiet, descriptor)
        os.closerange(3, 1024)
        from . import units

        for unit in handle(events(store.load(""), addresses, pci_actions)):
            units.start(unit, wait_for_other=False)
    finally:
        os._exit(0)


def handle(happenings):
    """Run the RUN programs of the rules that match, and return the units that they want."""
    from . import units

    wanted = []
    rules = list(_rules())
    for event in happenings:
        for rule in rules:
            if all(_holds(event, *clause) for clause in rule if clause[2] in ("==", "!=")):
                name = os.path.basename(event[2])
                for key, attribute, _operator, value in (clause for clause in rule if clause[2] in ("=", "+=")):
                    text = value.replace("%k", name).replace("$kernel", name).replace("$name", name)
                    if (key, attribute) == ("ENV", "SYSTEMD_WANTS") and _tagged(event, rule):
                        wanted += text.split()
                    elif key == "RUN":
                        units.run_command("udev", text, {})
    return list(dict.fromkeys(wanted))


def _tagged(event, rule):
    """systemd sees only tagged devices. Its own rules tag netdevs."""
    return event[1] == "net" or any(key == "TAG" and value == "systemd" for key, _name, _operator, value in rule)


def _rules():
    import re

    for path in _rule_files():
        with open(path) as file:
            lines = file.read().replace("\\\n", "").splitlines()
        for line in lines:
            if not line.lstrip().startswith("#"):
                yield re.findall(r'([A-Z]+)(?:\{([^}]*)\})?\s*([=!+:]?=)\s*"([^"]*)"', line)


def _property(path, key, attribute):
    try:
        if key == "KERNEL":
            return os.path.basename(path)
        if key in ("DRIVER", "SUBSYSTEM"):
            return os.path.basename(os.readlink(f"{path}/{key.lower()}"))
        with open(f"{path}/{attribute if key == 'ATTR' else 'uevent'}") as file:
            text = file.read().strip()
    except OSError:
        return ""
    return text if key == "ATTR" else dict(line.split("=", 1) for line in text.splitlines()).get(attribute, "")


def _holds(event, key, attribute, operator, patterns):
    from fnmatch import fnmatchcase

    action, _subsystem, path = event
    if key == "TEST":
        return os.path.exists(os.path.join(path, patterns)) == (operator == "==")
    if key == "ACTION":
        values = [action]
    elif key in ("KERNELS", "SUBSYSTEMS", "DRIVERS", "ATTRS"):
        values = [_property(each, key[:-1], attribute) for each in (path, os.path.dirname(os.path.dirname(path)))]
    else:
        values = [_property(path, key, attribute)]
    return any(fnmatchcase(value, each) for value in values for each in patterns.split("|")) == (operator == "==")
