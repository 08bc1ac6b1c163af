# Copyright: rdma.fabric maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

"""Read the task's images on the controller, and hand them to the burn."""

import time
from collections.abc import Iterator
from typing import Any

from ansible.errors import AnsibleError
from ansible.plugins.action import ActionBase

from ..module_utils.base.errors import FabricError, Refused
from ..module_utils.model import makers
from ..module_utils.resources.firmware import request
from ..module_utils.resources.firmware.request import FlashRequest
from ..module_utils.resources.firmware.results import burn_result, firmware_result
from ..plugin_utils.images.cache import Cache
from ..plugin_utils.images.catalogue import Catalogue, Source
from ..plugin_utils.images.contents import contents_of
from ..plugin_utils.images.loading import load_catalogue
from ..plugin_utils.model.settings import Settings, read_settings
from ..plugin_utils.model.state_dir import host_folder
from ..plugin_utils.resources.firmware.apply import burn
from ..plugin_utils.runtime.task import Task


class ActionModule(ActionBase):
    _supports_check_mode = True

    def run(self, tmp: Any = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        task = Task(self, task_vars or {})
        spec = {name: option for name, option in request.SPEC.items() if name != "collected"}
        params = self.validate_argument_spec(spec, **request.RULES)[1]  # type: ignore[no-untyped-call]
        try:
            wanted, folders = request.requests_of(params), self._folders(task)
        except FabricError as error:
            return {**firmware_result(), "failed": True, "msg": str(error)}
        offers: list[FlashRequest] = []
        unreadable = []
        for flash in wanted:
            try:
                offers += self._offers(task, flash, str(folders.cache_dir))
            except (FabricError, AnsibleError) as error:
                unreadable.append(burn_result([flash.device], flash.device, str(error)))
        if unreadable:  # before any burn: the same card may be named again, with an image that can be read
            return dict(firmware_result(unreadable))
        with task.target as target:
            target.stateless = params["stateless"]
            target.state_folder = host_folder(params["state_dir"] or str(folders.state_dir), task.host)
            result = burn(target, offers)
        return {key: value for key, value in result.items() if key != "diff" or task.diff_mode}

    def _folders(self, task: Task) -> Settings:
        """Read the two variables that this task shares with the playbooks, and no other policy."""
        given = {name: task.variables.get(name) or None for name in ("fabric_cache_dir", "fabric_state_dir")}
        return read_settings(task.resolve(given, task.variables), time.time())

    def _offers(self, task: Task, flash: FlashRequest, cache_dir: str) -> Iterator[FlashRequest]:
        """Offer the card every image in the file; its board picks."""
        if flash.remote_src:
            yield flash
            return
        path = task.find_file(flash.image)
        digest = contents_of(path, Cache(cache_dir)).sha256
        if flash.checksum and digest != flash.checksum:
            raise Refused(f"{path} has SHA-256 {digest}, not {flash.checksum}. Get a fresh copy of it.")
        catalogue = load_catalogue([Source(path), *_manifest(flash, path)], cache_dir, makers.NAMES)
        offers = [offer for offer in _offers_of(catalogue, flash) if _fits_task(offer, flash)]
        if not offers:
            held = [f"It holds {image.version} for {image.psid} ({image.format})." for image in catalogue.images]
            held += [f"It holds {image.version} for {image.meant_for()}." for image in catalogue.others]
            reasons = [skipped.reason for skipped in catalogue.skipped]
            raise Refused(" ".join([f"{path} has no image that fits the task.", *held[:10], *reasons[:10]]))
        yield from offers


def _other_version(text: str | None) -> str | None:
    return next((str(version) for name in makers.MAKERS if (version := makers.parse_version(name, text))), None)


def _manifest(flash: FlashRequest, path: str) -> list[Source]:
    """The task's own options can describe an image of another vendor."""
    version, boards = _other_version(flash.version), tuple(filter(None, [flash.board_id]))
    return [Source(path, None, flash.checksum, version, boards)] if version and flash.checksum else []


def _offers_of(catalogue: Catalogue, flash: FlashRequest) -> Iterator[FlashRequest]:
    for image in catalogue.images:
        own = flash._replace(image=image.path, checksum=image.sha256, board_id=None)
        yield own._replace(psid=image.psid, version=image.version, format=image.format)
    for other in catalogue.others:
        for board_id, pci_ids in other.cards():
            yield flash._replace(**other.options(board_id or flash.board_id, pci_ids))


def _fits_task(offer: FlashRequest, flash: FlashRequest) -> bool:
    return (
        flash.psid in (None, offer.psid)
        and (not flash.board_id or flash.board_id.lower() == (offer.psid or offer.board_id or "").lower())
        and (_other_version(flash.version) or flash.version) in (None, offer.version)
        and flash.format in (None, offer.format)
        and flash.pci_ids in (None, offer.pci_ids)
        and flash.bundle_id in (None, offer.bundle_id)
    )
