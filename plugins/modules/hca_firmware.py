#!/usr/bin/python
# Copyright: rdma.fabric maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: hca_firmware
short_description: Burn firmware to NVIDIA/Mellanox, Broadcom and Intel adapters
version_added: 1.0.0
description:
  - Stores an image on each named card's flash, once per physical card. The card goes on running its
    old firmware until M(rdma.fabric.hca_reset) or a reboot loads the new one.
  - Cards are burnt side by side, except that flashes through C(devlink) take turns.
  - Burns a C(.bin) with C(mstflint) or C(flint), and an MFA2 archive with C(devlink), which also works under kernel
    lockdown. Where the version is already stored, nothing is sent or burnt.
  - Flashes Broadcom's packages and Intel's PLDM packages with C(devlink), which keeps the card's settings and identity.
    Such a card allows no backup. If it refuses a downgrade, that is journalled and not tried again.
  - Refuses another PSID or board, a downgrade without O(allow_downgrade) or across a known floor,
    a VF, a guest, a card that is passed through or in recovery, and a restricted BlueField host.
  - A burn outlives a lost connection and has no time limit. A later run waits for it and reports its outcome.
  - Each change is journalled, with a verified backup of the old image where the card allows one.
author: rdma.fabric maintainers (!UNKNOWN)
extends_documentation_fragment: rdma.fabric.attributes
requirements:
  - root
  - mstflint or MFT, or for MFA2 archives and other vendors' cards devlink
notes:
  - Do not use C(async), which kills the task at its time limit and is not needed.
seealso:
  - module: rdma.fabric.hca_reset
options:
  device:
    description: The card, as the PCI address of any of its functions, an interface or an RDMA device.
    type: str
  image:
    description:
      - A C(.bin), C(.bin.zip) or MFA2 file on the controller, or with O(remote_src) an unpacked file on the host.
      - PSID and version are read from the image. Of several images in one file, the one with the card's PSID is used.
    type: str
  checksum:
    description: The SHA-256 that O(image) must have, with or without C(sha256:) before it.
    type: str
  psid:
    description: The PSID that the image must be for. It never overrides the card's.
    type: str
  board_id:
    description:
      - The board that the image is for, as the fact C(board_id) spells it.
      - A Broadcom or Intel card needs this or O(pci_ids), and O(version) and O(checksum), unless the controller can
        read them from the image.
    type: str
    version_added: 1.1.0
  pci_ids:
    description:
      - The PCI vendor, device, subsystem vendor and subsystem that the image is for, as in a PLDM package's record.
      - An example is V(8086:1593:*:*), in which C(*) stands for any ID.
    type: str
    version_added: 1.1.0
  bundle_id:
    description:
      - The C(fw.bundle_id) that an Intel image holds. With it, another image of the same O(version) is replaced.
    type: str
    version_added: 1.1.0
  version:
    description: The version that the image must hold.
    type: str
  format:
    description:
      - The kind of image. It is needed only for an MFA2 archive with O(remote_src), which the host cannot read, so
        that O(psid) and O(version) must tell what it holds.
    type: str
    choices: [bin, mfa2, pldm, pkg]
  allow_downgrade:
    description: Burn a version that is older than the running or the stored one.
    type: bool
    default: false
  remote_src:
    description: O(image) is on the host, as a journalled backup is.
    type: bool
    default: false
  cards:
    description:
      - Several cards, instead of O(device). What an entry leaves out is taken from the options of the task.
      - An empty list burns nothing, and picks up the outcomes that earlier runs left on the host.
    type: list
    elements: dict
    suboptions:
      device:
        description: As O(device).
        type: str
        required: true
      image:
        description: As O(image).
        type: str
      checksum:
        description: As O(checksum).
        type: str
      psid:
        description: As O(psid).
        type: str
      board_id:
        description: As O(board_id).
        type: str
        version_added: 1.1.0
      pci_ids:
        description: As O(pci_ids).
        type: str
        version_added: 1.1.0
      bundle_id:
        description: As O(bundle_id).
        type: str
        version_added: 1.1.0
      version:
        description: As O(version).
        type: str
      format:
        description: As O(format).
        type: str
        choices: [bin, mfa2, pldm, pkg]
      allow_downgrade:
        description: As O(allow_downgrade).
        type: bool
      remote_src:
        description: As O(remote_src).
        type: bool
  stateless:
    description:
      - Keep nothing on the host outside C(/run). Journal and backups go to O(state_dir) on the controller.
      - By default this is so where the root file system does not outlive a reboot.
    type: bool
  state_dir:
    description:
      - The folder on the controller with a subfolder for each stateless host.
      - By default the variable C(fabric_state_dir), or else C(./fabric-state).
    type: str
  collected:
    description:
      - The IDs of burns whose outcome the controller has received, and that the host may forget.
        The action plugin sets this; a task cannot.
    type: list
    elements: str
"""

EXAMPLES = r"""
- name: Burn one card
  rdma.fabric.hca_firmware:
    device: mlx5_0
    image: /srv/firmware/fw-ConnectX5-rel-16_35_4030-MCX556A-ECA_Ax.bin.zip
  become: true

- name: Burn two cards side by side, each with the image for its PSID
  rdma.fabric.hca_firmware:
    image: /srv/firmware/bundle.mfa2
    cards:
      - device: "0000:3b:00.0"
      - device: ens2f0
  become: true

- name: Return to a journalled backup
  rdma.fabric.hca_firmware:
    device: "{{ entry.device }}"
    image: "{{ entry.backup }}"
    checksum: "{{ entry.backup_sha256 }}"
    remote_src: true
    allow_downgrade: true
  become: true
"""

RETURN = r"""
cards:
  description: One entry per physical card, also when the task fails.
  returned: always
  type: list
  elements: dict
  contains:
    device:
      description: The card's lowest PCI function, or the name as given if it names no card.
      type: str
    names:
      description: The names under which the task gave the card.
      type: list
      elements: str
    psid:
      description: The card's PSID.
      type: str
    board_id:
      description: The card's board ID, which on an NVIDIA card is its PSID.
      type: str
      version_added: 1.1.0
    from:
      description: The version that was running.
      type: str
    replaced:
      description: The version that was on the flash, which differs from RV(cards[].from) if one was pending.
      type: str
    to:
      description: The image's version.
      type: str
    changed:
      description: Whether the flash changed, in this run or in one whose outcome this run picked up.
      type: bool
    failed:
      description: Whether the card was refused or its burn failed.
      type: bool
    msg:
      description: What happened, and what to do next.
      type: str
    activation:
      description: What loads the new version, of V(none), V(reset), V(reboot) and V(power-cycle).
      type: str
    backup:
      description: The backup of RV(cards[].from), on the host or for a stateless one on the controller.
      type: str
journal:
  description: The entries that were journalled, as C(docs/burning.md) describes them.
  returned: always
  type: list
  elements: dict
"""

from typing import TYPE_CHECKING

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base.boundary import finish
from ..module_utils.base.live import LiveMachine
from ..module_utils.base.machine import Data
from ..module_utils.resources.firmware import apply, request

if TYPE_CHECKING:
    from ..module_utils.model.results import FirmwareResult


def work(params: Data, check_mode: bool) -> "FirmwareResult":
    if params["collected"]:
        return apply.collect(LiveMachine(), params["collected"])
    return apply.run(LiveMachine(), request.requests_of(params), params["stateless"], check_mode)


def main() -> None:
    module = AnsibleModule(argument_spec=request.SPEC, supports_check_mode=True, **request.RULES)
    finish(module, lambda: work(module.params, module.check_mode))


if __name__ == "__main__":
    main()
