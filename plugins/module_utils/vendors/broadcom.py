"""Broadcom's cards. Source: bnxt_devlink.c of the Linux driver bnxt_en."""

from ..model import makers
from .devlink import DevlinkVendor


class Broadcom(DevlinkVendor):
    maker = makers.MAKERS["broadcom"]
    image_title = "a .pkg package"
    # The flash never names an activation. A card that cannot reset itself says so when it is asked to.
    resets_unless_told = True
