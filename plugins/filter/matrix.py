# Copyright: rdma.fabric maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
name: matrix
short_description: Look up the firmware that goes with a driver
version_added: 1.0.0
description:
  - Reads the compatibility matrix as the audit does. The site's rows win, and nothing reaches past its driver line.
  - It says nothing of security bulletins, which can cover the very firmware that a driver is paired with.
author: rdma.fabric maintainers (!UNKNOWN)
positional: family
options:
  _input:
    description: A driver version, or a DOCA release number.
    type: str
    required: true
  family:
    description: The adapter family, such as V(connectx6dx) or V(ConnectX-6 Dx).
    type: str
    required: true
  firmware:
    description: A version to judge. Rows that name a branch for any family are found only with it.
    type: str
  stack:
    description: The driver's stack. Without it, the rows of DOCA releases count as written for this driver.
    type: str
    choices: [mlnx_ofed, mlnx_en, doca]
  psid:
    description: The card's PSID, for site rows that select by it.
    type: str
  site:
    description: The site's rows or their files, as in C(fabric_matrix).
    type: raw
  knowledge:
    description: Newer knowledge files, as in C(fabric_knowledge).
    type: list
    elements: path
"""

EXAMPLES = r"""
- name: See what the vendor pairs with DOCA 2.9.1
  vars:
    found: "{{ '2.9.1' | rdma.fabric.matrix('ConnectX-6 Dx', firmware='22.39.1002') }}"
  ansible.builtin.assert:
    that:
      - found.verdict == 'older'
      - found.paired == '22.43.2026'
"""

RETURN = r"""
_value:
  description: What the matrix says.
  type: dict
  contains:
    rows:
      description:
        - Each has C(versions), C(release), C(evidence) and C(source).
        - Its C(kind) is V(firmware), V(minimum) or V(unsupported).
        - Its C(binds) tells whether that evidence can make an error.
      type: list
      elements: dict
    inferred:
      description: Whether the rows were written for another release on the same driver line.
      type: bool
    verdict:
      description:
        - V(unknown) if no row speaks of this driver and family.
        - Else V(paired), V(older), V(later-branch) or V(unsupported); or null without O(firmware).
      type: str
    paired:
      description: The version that O(firmware) was held against, if it does not fit.
      type: str
"""

from collections.abc import Callable, Mapping
from typing import Any, TypedDict

from ..module_utils.model import families
from ..module_utils.model.facts import Adapter
from ..module_utils.model.versions import Firmware
from ..plugin_utils.engine.site_matrix import read_site_matrix
from ..plugin_utils.knowledge.matrix import EVIDENCE, Row
from ..plugin_utils.knowledge.pairing import mismatch
from ..plugin_utils.model.variables import Variables
from ..plugin_utils.parsing import values
from ..plugin_utils.parsing.entries import BadValue
from ..plugin_utils.runtime.filtering import as_filters, knowledge_at


class AnswerRow(TypedDict):
    kind: str
    versions: list[str]
    release: str
    evidence: str
    binds: bool
    source: str


class Answer(TypedDict):
    rows: list[AnswerRow]
    inferred: bool
    verdict: str | None
    paired: str | None


def matrix(
    driver: Any,
    family: Any,
    *,
    firmware: Any = None,
    stack: Any = None,
    psid: Any = None,
    site: Any = None,
    knowledge: Any = None,
) -> Answer:
    known, variables = knowledge_at(knowledge), Variables({"fabric_matrix": site})
    site_rows, _of_other_vendors = read_site_matrix(variables, known.releases)
    variables.finish()
    family, stack = values.family(family), stack and values.one_of(values.STACKS)(stack)
    release = min(known.releases.read_drivers(driver, stack))
    oldest = Firmware(families.FAMILIES[family].firmware_major or 0, 0, 0)
    version = oldest if firmware is None else values.firmware(firmware, family)
    card = _card(family, psid and values.text(psid))
    pairing = known.matrix.pairing(card, stack or "doca", release, version, site_rows)
    if pairing.doubt:
        raise BadValue(f"site: {pairing.doubt}. Give psid, or leave out the rows that select by more.")
    misfit = None if firmware is None else mismatch(pairing, version)
    verdict = misfit.relation if misfit else firmware and "paired"
    return {
        "rows": [_row(row, version.major) for row in pairing.rows],
        "inferred": bool(pairing.rows) and pairing.inferred,
        "verdict": verdict if pairing.rows else "unknown",
        "paired": str(misfit.paired._replace(major=version.major)) if misfit else None,
    }


def _card(family: str, psid: str | None) -> Adapter:
    """Describe a card of which nothing else is known."""
    return Adapter(
        device="", pfs=[], ports=[], vfs=[], functions=[], device_id=None, family=family, psid=psid,
        virtual=False, recovery=False, passed_through=False, firmware={"running": None, "stored": None},
        original_psid=None, part_number=None, serial_number=None, description=None, security=None, nvconfig=None,
        sensors=None, build_date=None, vendor="nvidia", board_id=psid, components=None, subsystem_vendor_id=None,
        subsystem_id=None, driver=None, dpu=None,
    )  # fmt: skip


def _row(row: Row, major: int) -> AnswerRow:
    return {
        "kind": row.kind,
        "versions": [str(version._replace(major=major)) for version in row.versions],
        "release": row.release,
        "evidence": row.evidence,
        "binds": EVIDENCE[row.evidence].binds,
        "source": row.source,
    }


class FilterModule:
    def filters(self) -> Mapping[str, Callable[..., object]]:
        return as_filters(matrix)
