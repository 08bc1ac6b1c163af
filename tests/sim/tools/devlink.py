"""devlink dev: info, eswitch, flash and reload; and devlink -j health show."""

from .. import spelling, topology, vendor_cards
from ..standin import Exit
from .ip import at_least

FAILURE = (1, "", "kernel answers: {reason}")
_WITHOUT = ("igb", "igbvf", "iavf")


def _words(call):
    return [argument for argument in call.arguments if not argument.startswith("-")]


def changes(call):
    return {"flash", "reload", "set"} & set(_words(call))


def refusal(reason):
    return Exit(1, err=f"kernel answers: {reason}")


def devlink(call):
    if "-V" in call.arguments:
        raise Exit(0, f"devlink utility, iproute2-{call.host.iproute2}")
    subject, command, *rest = [*_words(call), "show", ""][: max(len(_words(call)), 2)]
    if (subject, command) == ("health", "show") and at_least(call, "5.1"):
        return _show(call, "health", _reporters(call.host))
    if subject != "dev":
        raise Exit(1, err=f'Object "{subject}" not found')
    if command not in ("show", "eswitch", "reload", *["info", "flash"] * at_least(call, "5.1")):
        raise Exit(1, err=f'Command "{command}" not found')
    if "action" in rest and not at_least(call, "5.11"):
        raise Exit(1, err='Unknown option "action"')
    functions = [each for each in topology.functions(call.host) if each.bound and each.native_driver not in _WITHOUT]
    if handle := next((word for word in rest if word.startswith("pci/")), None):
        functions = [each for each in functions if f"pci/{each.address}" == handle]
        if not functions:
            raise refusal("No such device")
    if command == "show":
        failed = {each.address: {"reload_failed": True} for each in functions if each.pf.reload_failed and not each.vf}
        return _show(call, "dev", {f"pci/{each.address}": failed.get(each.address, {}) for each in functions})
    if command == "info":
        able = [each for each in functions if each.native_driver != "mlx4_core" and each.pf.answers]
        if handle and not able:
            raise refusal("Operation not supported")
        return _show(call, "info", {f"pci/{each.address}": _info(each) for each in able})
    if not handle:
        raise Exit(1, err='Devlink identification ("bus_name/dev_name") expected')
    return _administer(call, command, functions[0], rest)


def _reporters(host):
    def reporter(pf, name):
        state, errors = pf.reporters.get(name, ("healthy", 0))
        return {"reporter": name, "state": state, "error": errors, "recover": errors - (state == "error")}

    names = {"mlx5_core": ("fw", "fw_fatal"), "bnxt_en": ("fw",)}
    pfs = [pf for card in host.cards for pf in card.pfs if pf.driver in names]
    return {f"pci/{pf.address}": [reporter(pf, name) for name in names[pf.driver]] for pf in pfs}


def _administer(call, command, function, rest):
    if not call.is_root:
        raise refusal("Operation not permitted")
    no_eswitch = command == "eswitch" and function.pf.ports[0].link_layer != "ethernet"
    is_other = function.native_driver in vendor_cards.DRIVERS and command != "eswitch"
    if function.is_virtual or not (function.native_driver == "mlx5_core" or is_other) or no_eswitch:
        raise refusal("Operation not supported")
    handle = f"pci/{function.address}"
    if command == "eswitch" and rest[0] == "show":
        mode = {"mode": function.pf.eswitch, "inline-mode": "none", "encap-mode": "basic"}
        if not _wants_json(call):
            raise Exit(0, f"{handle}: " + " ".join(f"{key} {value}" for key, value in mode.items()))
        return _show(call, "dev", {handle: mode})
    if is_other:
        from . import devlink_vendors as driver
    else:
        from . import devlink_set as driver

    pairs = rest[rest.index(handle) + 1 :]
    return getattr(driver, command)(call, function, dict(zip(pairs[::2], pairs[1::2], strict=False)))


def _info(function):
    card = function.card
    info = {"driver": function.native_driver}
    if function.is_virtual:
        return info
    if function.native_driver != "mlx5_core":
        return info | vendor_cards.info(function)
    running, stored = ({"fw.version": version, "fw": version} for version in (card.firmware, card.stored))
    return info | {"versions": {"fixed": {"fw.psid": card.psid}, "running": running, "stored": stored}}


def _wants_json(call):
    return any(argument in ("-j", "--json", "-jp", "-pj") for argument in call.arguments)


def _show(call, key, devices):
    if _wants_json(call):
        raise Exit(0, spelling.json({key: devices}))
    _outline(devices, 0)


def _outline(data, depth):
    for key, value in data.items():
        indent = " " * (0, 2, 6, 8)[depth]
        if isinstance(value, dict):
            print(f"{indent}{key}{':' if value else ''}")
            _outline(value, depth + 1)
        else:
            print(f"{indent}{key} {value}")
