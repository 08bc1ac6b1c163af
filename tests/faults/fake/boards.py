"""The one board of a trial's fleet, and its versions from the oldest to the newest."""

from typing import NamedTuple

from ansible_collections.rdma.fabric.plugins.plugin_utils.images.catalogue import Catalogue
from tests.unit import builders
from tests.unit.rollout.fake_host import NEW, NEWER, OLD, VULNERABLE


class Board(NamedTuple):
    vendor: str
    board_id: str
    vulnerable: str
    old: str
    new: str
    newer: str

    @property
    def has_psid(self):
        return self.vendor == "nvidia"

    @property
    def images(self):
        versions = self.old, self.new, self.newer
        if self.has_psid:
            return builders.catalogue(*versions)
        # Each names its board, so that none fits a card of another one.
        boards = (self.board_id,)
        return Catalogue(others=tuple(builders.vendor_image(self.vendor, one, board_ids=boards) for one in versions))

    def put_on(self, card, board_id=None):
        card["board_id"] = board_id or self.board_id
        card["psid"] = card["board_id"] if self.has_psid else None


NVIDIA = Board("nvidia", builders.PSID, VULNERABLE, OLD, NEW, NEWER)
BLUEFIELD = Board("nvidia", builders.PSID, "32.39.1002", "32.43.2566", "32.47.2682", "32.48.1000")
BROADCOM = Board("broadcom", "BCM957508-P2100G", "216.1.216.0", "218.1.220.0", "231.1.162.1", "236.1.155.0")
INTEL = Board("intel", "K91258-000", "3.10", "4.10", "4.60", "4.91")
