"""modinfo, which describes a module's file on disk rather than the loaded module."""

from ..machine import Machine


def field(machine: Machine, module: str, name: str) -> str:
    return machine.run(f"modinfo.{name}", module, ["modinfo", "-F", name, module]).checked().stdout.strip()
