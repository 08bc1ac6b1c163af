"""A run reads the site's files once, and one bad host costs only that host."""

import shutil

import pytest

from ansible_collections.rdma.fabric.plugins.plugin_utils.knowledge import base
from ansible_collections.rdma.fabric.plugins.plugin_utils.model.settings import read_settings
from ansible_collections.rdma.fabric.plugins.plugin_utils.store.inputs import Inputs
from tests.sim.images import firmware_image
from tests.unit.builders import TODAY
from tests.unit.rollout.fake_fleet import FakeFleet

KEY = "-----BEGIN PGP PUBLIC KEY BLOCK-----\n\nmQINBGAAAAAB\n-----END PGP PUBLIC KEY BLOCK-----\n"


def test_later_steps_get_what_the_first_one_read(tmp_path):
    site = tmp_path / "site"
    (site / "images").mkdir(parents=True)
    (site / "images/fw.bin").write_bytes(firmware_image("FS4", "TST_0000000005", "16.35.8002"))
    (site / "matrix.csv").write_text("stack,family,firmware\ninbox,connectx5,16.35.8002\n")
    (site / "key.asc").write_text(KEY)
    shutil.copy(base.DATA / "advisories.yml", site)
    given = {"fabric_knowledge": str(site / "advisories.yml"), "fabric_cache_dir": str(tmp_path / "cache")}
    variables = {
        "fabric_matrix": str(site / "matrix.csv"),
        "fabric_firmware_images": str(site / "images"),
        "fabric_driver": {
            "stack": "doca",
            "version": "24.10-3.2.5",
            "repository": {"url": "https://mirror.example/doca"},
        },
        "fabric_rules": [{"rule": "old", "when": "system.kernel == '4.0'", "message": "Old."}],
    }
    variables["fabric_driver"]["repository"]["key"] = str(site / "key.asc")

    def read():
        inputs, settings = Inputs(tmp_path / "run"), read_settings(given, 0)
        knowledge = inputs.knowledge(settings)
        policy = inputs.policy("key", variables, knowledge)
        images = inputs.catalogue(policy.firmware_images, policy.vendors, settings).images
        return knowledge.age(TODAY), policy.criteria, len(policy.matrix), images

    first = read()
    shutil.rmtree(site)
    base._load.cache_clear()
    assert read() == first and all(first)


@pytest.mark.parametrize(
    "edit",
    [
        {"action": "activate", "changes": ["firmware"]},
        {"action": "activate", "changes": None},
        {"action": "held", "reason": {"by": "me"}},
        {"action": "outage", "before": {"ports": []}},
        {"action": ["held"]},
    ],
)
def test_an_edited_journal_costs_only_its_host(tmp_path, edit):
    fleet = FakeFleet(tmp_path)
    fleet.add()
    edited = fleet.add()
    edited.journal.extend([{"schema": 1, "action": "outage"}, {"schema": 1, **edit}])
    [finding] = fleet.begin()["hosts"]["n2"]["findings"]
    assert finding["rule"] == "host-unreadable" and "journal.jsonl on n2 is damaged: entry 2" in finding["actual"]
    assert fleet.roll_out(fabric_activate="auto") == {"n1": "done"} and edited.calls == []


def test_facts_that_break_the_judge_cost_only_their_host(tmp_path):
    fleet = FakeFleet(tmp_path)
    fleet.add().card["firmware"] = None
    fleet.add()
    hosts = fleet.begin()["hosts"]
    assert [found["rule"] for found in hosts["n1"]["findings"]] == ["host-unreadable"] and hosts["n2"]["plan"]
