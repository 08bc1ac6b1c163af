# Copyright: rdma.fabric maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)


class ModuleDocFragment:
    """The options of a module that talks to a scheduler."""

    DOCUMENTATION = r"""
options:
  scheduler:
    description: The scheduler.
    type: str
    choices: [slurm, kubernetes]
    required: true
  nodes:
    description: One node or several, as the scheduler names them. Ranges are not expanded.
    type: list
    elements: str
    aliases: [node]
    required: true
  command:
    description:
      - The start of the command line, such as V([/opt/slurm/bin/scontrol]) or V([kubectl, --context, prod]).
        Without it, C(scontrol) or C(kubectl) is looked for on the path.
    type: list
    elements: str
  time_limit:
    description: The seconds that one call of the command may take.
    type: float
    default: 120
"""
