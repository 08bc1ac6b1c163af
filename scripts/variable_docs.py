"""The roles' argument specs and the tables of docs/policy.md, from the definitions of the variables."""

import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import yaml

from ansible_collections.rdma.fabric.plugins.plugin_utils.engine.validation import VARIABLES
from ansible_collections.rdma.fabric.plugins.plugin_utils.model.settings import Settings
from ansible_collections.rdma.fabric.plugins.plugin_utils.model.variables import Variable, variables_of
from ansible_collections.rdma.fabric.plugins.plugin_utils.resources.registry import MANAGEABLE, RESOURCES

SPEC_NOTICE = "# `make docs` writes the options from the definitions of the variables. Edit only the text above them."
_LINK = re.compile(r"\[([^]]*)\]\(([^)#]*)[^)]*\)")


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        """Indent lists, as yamllint wants."""
        super().increase_indent(flow, indentless=False)


def variables_of_role(role: Path) -> list[Variable]:
    """A role that stages only some resources names them in rollout_manage."""
    tasks = yaml.safe_load((role / "tasks/main.yml").read_text())
    staged = [name for task in tasks for name in task.get("vars", {}).get("rollout_manage", ())]
    if staged:
        others = [variable for one in RESOURCES if one.name not in staged for variable in one.variables]
        return [one for one in VARIABLES if one.use in ("verdict", "observation", "staging") and one not in others]
    if role.name == "rollout":
        # Ansible resolves each option itself, and quotes the password if a template in it fails.
        return [one for one in VARIABLES if one.use != "playbook" and one.name != "fabric_power"]
    own = {"verify": ["fabric_traffic"]}.get(role.name, [])
    return [one for one in VARIABLES if one.use in ("verdict", "observation", "report") or one.name in own]


def default_of(variable: Variable) -> str:
    if variable.default is None or variable.unset != "unset":
        return variable.unset
    return f"`{variable.default if isinstance(variable.default, str) else json.dumps(variable.default)}`"


def _paragraphs(variable: Variable) -> list[str]:
    """There are no `choices`: Ansible would refuse `Auto`, which the collection's own reader accepts."""
    pages = [f"`docs/{page}`" for _text, page in _LINK.findall(variable.description)]
    texts = [_LINK.sub(r"\1", variable.description) + "." + (f" See {pages[0]}." if pages else "")]
    if variable.layered:
        texts.append(f"A list, or one entry alone. Variables named `{variable.name}__SUFFIX` add to it.")
    if default_of(variable) not in ("unset", "`[]`", "`{}`"):
        texts.append(f"By default {default_of(variable)}.")
    return [re.sub(r"`([^`]*)`", r"C(\1)", text) for text in texts]


def argument_specs(role: Path) -> str:
    specs = yaml.safe_load((role / "meta/argument_specs.yml").read_text())
    specs["argument_specs"]["main"]["options"] = {
        one.name: {
            "description": _paragraphs(one),
            "type": one.type,
            **({"elements": "raw"} if one.type == "list" else {}),
        }
        for one in variables_of_role(role)
    }
    return f"---\n{SPEC_NOTICE}\n{yaml.dump(specs, Dumper=_Dumper, sort_keys=False, width=90)}"


def policy_tables() -> dict[str, tuple[Sequence[str], Iterable[Sequence[str]]]]:
    """Return the headings and rows of each table, by the name in its marker."""
    run_wide = variables_of(Settings)
    of_host = [one for one in VARIABLES if one not in run_wide]
    groups = {
        "judged": [one for one in of_host if one.use == "verdict"],
        "observed": [one for one in of_host if one.use == "observation"],
        "changed": [one for one in of_host if one.use not in ("verdict", "observation")],
        "run-wide": run_wide,
    }
    tables: dict[str, tuple[Sequence[str], Iterable[Sequence[str]]]] = {
        name: (
            ("Variable", "Default", "Meaning"),
            [(f"`{one.name}`", default_of(one), one.description.replace("(policy.md#", "(#")) for one in group],
        )
        for name, group in groups.items()
    }
    managed = [one for one in RESOURCES if one.name in MANAGEABLE]
    rows = [(f"`{one.name}`", ", ".join(f"`{variable.name}`" for variable in one.variables)) for one in managed]
    return {**tables, "resources": (("Name in `fabric_manage`", "Its policy"), rows)}
