"""Finding the journal entry that an edit by hand has put out of shape."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from ...module_utils.base.errors import FabricError
from ..parsing.entries import shown

_Test = Callable[[object], bool]


def _is_text(value: object) -> bool:
    return value is None or isinstance(value, str)


def _is_number(value: object) -> bool:
    return value is None or isinstance(value, int | float)


def _is_moment(value: object) -> bool:
    return value is None or (isinstance(value, int | float) and 0 <= value < 1e11)


def _list_of(test: _Test) -> _Test:
    return lambda value: isinstance(value, list) and all(map(test, value))


def _mapping_of(test: _Test) -> _Test:
    return lambda value: isinstance(value, dict) and all(map(test, value.values()))


def _has_keys(value: object, *keys: str) -> bool:
    return isinstance(value, dict) and all(key in value for key in keys)


def _is_mention(value: object) -> bool:
    return isinstance(value, list) and len(value) == 3 and all(map(_is_text, value))


def _is_baseline(value: object) -> bool:
    if not (isinstance(value, dict) and _BASELINE.keys() <= value.keys()):
        return False
    return all(test(value[key]) for key, test in {**_BASELINE, **_BASELINE_OPTIONS}.items() if key in value)


def _is_sample(value: object) -> bool:
    counts = _mapping_of(_mapping_of(lambda count: isinstance(count, int)))
    return isinstance(value, dict) and isinstance(value.get("epoch"), int) and counts(value.get("counts"))


def _is_driver(value: object) -> bool:
    return isinstance(value, dict) and all(key in value and test(value[key]) for key, test in _DRIVER.items())


_BASELINE: Mapping[str, _Test] = {
    **dict.fromkeys(("functions", "mounts"), _list_of(_is_text)),
    **dict.fromkeys(("ports", "vfs", "log"), _mapping_of(_is_number)),
}
_DRIVER: Mapping[str, _Test] = {
    **dict.fromkeys(("stack", "version"), _is_text),
    "rdma_devices": _mapping_of(_is_text),
    "peer_memory": _list_of(_is_text),
}
_BASELINE_OPTIONS: Mapping[str, _Test] = {
    "node_faults": _list_of(_is_text),
    "switchdev": _list_of(_is_text),
    "dpus": _list_of(_is_text),
    "subfunctions": _mapping_of(_is_number),
    "driver": _is_driver,
    "usable": _list_of(_is_text),
    "counters": lambda value: value is None or _is_sample(value),
}
# A later release may add keys, so those that are not named here are passed over.
_KEYS: Mapping[str, _Test] = {
    **dict.fromkeys(("action", "run", "time", "boot_id", "device", "from", "to", "reason", "activation"), _is_text),
    **dict.fromkeys(("psid", "serial_number", "backup", "backup_sha256", "backup_note", "kernel"), _is_text),
    **dict.fromkeys(("digests", "written", "files", "modules"), _list_of(_is_text)),
    **dict.fromkeys(("scheduler", "vendor", "board_id", "bundle_id", "activation_said"), _is_text),
    "times": _mapping_of(_is_moment),
    **dict.fromkeys(
        ("strays", "pending"),
        _list_of(lambda one: _mapping_of(_is_text)(one) and _has_keys(one, "device", "name", "value")),
    ),
    **dict.fromkeys(("resource", "undoes"), _is_text),
    "changes": _list_of(_is_mention),
    "ends": _list_of(lambda end: isinstance(end, dict)),
}
_OF_AN_OUTAGE: Mapping[str, _Test] = {**_KEYS, "before": lambda value: value is None or _is_baseline(value)}


def check(entries: Sequence[Mapping[str, object]], place: str) -> None:
    for number, entry in enumerate(entries, 1):
        tests = _OF_AN_OUTAGE if entry["action"] == "outage" else _KEYS
        for key, value in entry.items():
            if key in tests and not tests[key](value):
                raise FabricError(f"{place} is damaged: entry {number} cannot have {shown(value)} as its {key}.")
