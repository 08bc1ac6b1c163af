"""Intel's cards. Source: ice_fw_update.c of the Linux driver ice."""

from ..model import makers
from .devlink import DevlinkVendor


class Intel(DevlinkVendor):
    maker = makers.MAKERS["intel"]
    image_title = "a PLDM package"
    # A driver that can activate by a reload ends each flash by naming the activation. An older one needs a reboot.
    resets_unless_told = False
