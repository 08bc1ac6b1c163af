"""Real transcripts of burns, resets and settings, judged as the modules judge them."""

from ansible_collections.rdma.fabric.plugins.module_utils.base.machine import Output
from ansible_collections.rdma.fabric.plugins.module_utils.tools import mstconfig, mstflint, mstfwreset
from ansible_collections.rdma.fabric.plugins.module_utils.vendors.nvidia import nvconfig
from ansible_collections.rdma.fabric.plugins.module_utils.vendors.nvidia.flashers import judge_flint

CARD = {"device": "0000:3b:00.0", "security": None}


def test_burns(samples):
    for name, text, expect in samples("mstflint_burn"):
        said = mstflint.parse_burn(text)
        read = {
            # The transcripts have no exit status, so the text alone must give a failure away.
            "success": judge_flint(Output("mstflint", 0, text, ""), CARD) is None,
            "current_firmware": said.on_flash,
            "new_firmware": said.new,
            "error": said.error,
            "failsafe": said.failsafe,
            "prompted": said.prompted,
        }
        assert read == {key: expect.get(key, value) for key, value in read.items()}, name
        assert not said.blocked_by_pending_image, name


def test_resets(samples):
    for name, text, expect in samples("mstfwreset"):
        said = mstfwreset.parse_reset(text)
        read = {
            "level": said.level,
            "firmware_loaded": said.claims_loaded,
            "reboots_host": said.reboots_host,
            "error": said.error,
        }
        for plural, singular, choices in zip(
            ("levels", "types", "sync"), ("level", "type", "sync"), mstfwreset.parse_query(text)[:3], strict=True
        ):
            read |= {f"supported_{plural}": choices.supported, f"default_{singular}": choices.default}
        assert {key: read[key] for key in expect} == expect, name
        assert said.reboots_host == (said.level == 4), name


def test_settings(samples):
    for name, text, expect in samples("mstconfig_query"):
        card = mstconfig.parse_query(text)
        assert card.error == expect["error"], name
        assert nvconfig.compare(card.settings, {"NO_SUCH_SETTING": 1})[0].problem, name
        wanted = {key: row.get("next_boot", row.get("current")) for key, row in expect["parameters"].items()}
        differences = nvconfig.compare(card.settings, {key: v for key, v in wanted.items() if "Array" not in v})
        assert [(one.name, one.pending) for one in differences] == [(key, True) for key in expect.get("pending", [])], (
            name
        )
