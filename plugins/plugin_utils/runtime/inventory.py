"""Each host's fabric_* variables, read in one task with the precedence that a task on that host would see."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any

from ansible.errors import AnsibleError

from ...module_utils.base.machine import Data
from ..engine import validation
from ..model.variables import BadPolicy, base_name
from ..parsing.documents import plain
from ..parsing.entries import BadValue
from .task import RawVariables, Task

_POWER = "fabric_power"


class Inventory:
    """hostvars would lack the variables of the play, the role and import_playbook, so this asks their source."""

    def __init__(self, task: Task, reads_passwords: bool = False) -> None:
        self._reads_passwords = reads_passwords
        self._task, self._inventory = task, task.inventory_manager
        self._concerns_us = cache(validation.concerns_us)
        self._literals: dict[int, tuple[Any, Any]] = {}

    def matching(self, patterns: Sequence[str]) -> list[str]:
        """Return the hosts of a pattern, within --limit."""
        return [str(host.name) for host in self._inventory.get_hosts(list(patterns))]

    def matching_beyond_limit(self, patterns: Sequence[str]) -> list[str]:
        """Return the hosts of a pattern, whatever --limit and the play's batch are."""
        hosts = self._inventory.get_hosts(list(patterns), ignore_limits=True, ignore_restrictions=True)
        return [str(host.name) for host in hosts]

    def has_host(self, name: str) -> bool:
        return self._inventory.get_host(name) is not None

    def group_names(self) -> list[str]:
        return list(self._inventory.groups)

    def groups(self, name: str) -> list[str]:
        names = (str(group.name) for group in self._inventory.get_host(name).get_groups())
        return sorted(name for name in names if name not in ("all", "ungrouped"))

    def variable(self, host: str, name: str) -> object:
        return self.variables([host])[host].get(name)

    def variables(self, hosts: Sequence[str]) -> dict[str, Data]:
        problems: dict[str, str] = {}
        fleet = {host: self._of_host(host, problems) for host in hosts}
        if problems:
            raise BadPolicy(problems.values())
        return fleet

    def _of_host(self, host: str, problems: dict[str, str]) -> Data:
        everything = self._task.variables_of(host)
        found = {}
        for name in filter(self._concerns_us, everything):
            try:
                found[str(name)] = self._value(self._raw(name, everything[name]), everything)
            except (AnsibleError, BadValue) as error:
                may_be_secret = base_name(name) == _POWER or base_name(name) not in validation.NAMES
                cause = _without_values(str(error)) if may_be_secret else str(error).rstrip(".")
                problems.setdefault(name, f"{name} cannot be read for {host}: {cause}.")
        return found

    def _raw(self, name: str, raw: object) -> object:
        """A run that cannot power-cycle a host needs no vault."""
        if name != _POWER or self._reads_passwords or not isinstance(raw, Mapping):
            return raw
        login = (key for key in ("username", "password") if not isinstance(raw.get(key), int | float | None))
        return {**raw, **dict.fromkeys(login, "not read")}

    def _value(self, raw: Any, everything: RawVariables) -> Any:
        """Resolve a variable. The hosts of a group share one object, which is copied once if it has no template."""
        if id(raw) in self._literals:
            return self._literals[id(raw)][1]
        literal = plain(raw)
        if not any("{{" in text or "{%" in text for text in _texts(literal)):
            self._literals[id(raw)] = raw, literal
            return literal
        return self._task.resolve(raw, everything)


def _without_values(error: str) -> str:
    """Ansible's message quotes the whole value."""
    if undefined := re.search(r"'(\w+)' is undefined", error):
        return f"{undefined[1]} is undefined"
    return (
        "a template or a vaulted value in it fails. Ansible's message is not shown, since it may quote a password. "
        "Give the vault's password, and mark a password that has {{ or {% in it as !unsafe"
    )


def _texts(value: Any) -> Iterable[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from _texts(item)
