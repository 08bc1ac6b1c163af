"""Each recipe of docs/recipes, followed to the letter on simulated hosts, and then held against their truth."""

import subprocess
import sys

import pytest

from tests.integration.clusters import burnt, running
from tests.recipes import page
from tests.recipes.hardware import CURRENT, OLD
from tests.recipes.scenarios import SCENARIOS
from tests.recipes.site import Site
from tests.services.slurm import slurm_cluster
from tests.sim import repositories
from tests.sim.rootfs import REPOSITORY


@pytest.fixture
def site(request, tmp_path):
    """The hosts of the recipe that the test is named after."""
    recipe = request.node.name.removeprefix("test_").replace("_", "-")
    with Site(tmp_path, recipe) as made:
        SCENARIOS[recipe](made)
        made.finish()
        yield made


def in_service(site):
    return all("DRAIN" not in site.slurm.state(name) for name in site.fleet.nodes)


def test_every_recipe_has_its_hosts_its_test_and_its_row():
    assert {path.stem for path in page.FOLDER.glob("*.md")} == {"README", *SCENARIOS}
    for recipe in SCENARIOS:
        assert f"test_{recipe.replace('-', '_')}" in globals()
        assert f"({recipe}.md) | `{recipe}` |" in (page.FOLDER / "README.md").read_text()
        assert f"make practice RECIPE={recipe}`" in (page.FOLDER / f"{recipe}.md").read_text()


def test_an_excerpt_must_be_in_the_output_and_in_its_order():
    output = "Plan\n  firmware 1 -> 2, needs a\n      reset on n1\nDone"
    assert page.missing_line("Plan\n  firmware ... needs a reset on n1\n...\nDone", output) is None
    assert page.missing_line("Plan\n  firmware 1 -> 3", output) == "  firmware 1 -> 3"
    assert page.missing_line("Done\nPlan", output) == "Plan"


@pytest.mark.slow
def test_make_practice_builds_a_folder_and_builds_it_anew(tmp_path):
    def practice(*recipe):
        argv = [sys.executable, "-m", "tests.recipes", tmp_path, *recipe]
        return subprocess.run(argv, cwd=REPOSITORY, capture_output=True, text=True, check=False)

    assert "make practice RECIPE=set-up-vfs" in practice("vfs").stderr and not list(tmp_path.iterdir())
    for _attempt in range(2):
        assert f". {tmp_path}/set-up-vfs/activate" in practice("set-up-vfs").stdout
        assert sorted(path.name for path in tmp_path.glob("set-up-vfs/[!.]*")) == ["activate", "inventory.yml"]
        (tmp_path / "set-up-vfs/group_vars").mkdir()


@pytest.mark.slow
def test_first_audit(site):
    page.follow(site)
    assert not any(host.changes() for host in site.fleet)


@pytest.mark.slow
def test_answer_a_cve(site):
    page.follow(site)
    assert [burnt(host) for host in site.fleet] == [[], [CURRENT], [CURRENT]]
    assert all(running(host) == [CURRENT] for host in site.fleet) and in_service(site)
    assert len(site.fleet["node2"].cards[0].pfs[0].vfs) == 2


@pytest.mark.slow
def test_move_to_doca(site):
    boots = site.fleet["gpu001"].boots
    page.follow(site)
    for host in site.fleet:
        assert (host.state.driver.version, running(host), host.boots) == ("25.10-2.4.1", [CURRENT], boots + 1)
        assert "mlnx-ofed-basic" not in host.run("dpkg-query", "--show").stdout
        assert "--reinstall" in host.read("/var/log/apt/history.log").partition("doca-ofed")[2]
        assert not host.path(repositories.FLASHED).exists()
        assert "nvidia_peermem" in host.read("/proc/modules")
    assert in_service(site)


@pytest.mark.slow
def test_replace_a_card(site):
    page.follow(site)
    (card,) = site.fleet["gpu002"].cards
    assert (card.firmware, card.total_vfs, site.fleet["gpu001"].changes()) == (CURRENT, 16, [])
    assert [(one["state"], one["reason"]) for one in site.slurm.changes()] == [("DRAIN", "card swap"), ("RESUME", None)]


@pytest.mark.slow
def test_set_up_vfs(site):
    page.follow(site)
    for host in site.fleet:
        host.reboot()
        assert (host.cards[0].total_vfs, [pf.vfs for pf in host.cards[0].pfs], len(host.resets)) == (8, [[], []], 2)


@pytest.mark.slow
def test_update_a_slurm_cluster(site):
    """The real Slurm takes the place of the practice's stand-in."""
    names = list(site.fleet.nodes)
    with slurm_cluster(names) as slurm:
        site.use_slurm(slurm.command)
        jobs = {name: slurm.submit(name, 3600, [f"--time={hours}:00:00"]) for hours, name in enumerate(names, 1)}

        def end_jobs():
            draining = [name for name in names if "DRAIN" in slurm.state(name)]
            for name in draining:
                assert slurm.job_state(jobs[name]) == "RUNNING" and running(site.fleet[name]) == [OLD]
                slurm.scontrol("requeuehold", jobs[name])
            slurm.wait_until(lambda: all(slurm.state(one) == {"IDLE", "DRAIN"} for one in draining), "they are empty")

        page.follow(site, {"practice end-jobs": end_jobs})
        assert all(running(host) == [CURRENT] and "DRAIN" not in slurm.state(host.name) for host in site.fleet)
    site.use_slurm(site.slurm.command)
    site.slurm.drain("node1", "for the practice")
    assert "node1 have ended" in page.run(site, "practice end-jobs").stdout
    assert [site.slurm.state(name) for name in names] == [{"IDLE", "DRAIN"}, {"ALLOCATED"}, {"ALLOCATED"}]


@pytest.mark.slow
def test_rollout_stopped(site):
    page.follow(site)
    assert all(burnt(host) == running(host) == [CURRENT] and len(host.resets) == 1 for host in site.fleet)
    assert in_service(site)


@pytest.mark.slow
def test_find_the_slow_node(site):
    page.follow(site)
    assert not any(host.burns or host.resets or host.boots for host in site.fleet)


@pytest.mark.slow
def test_new_driver(site):
    boots = site.fleet["node1"].boots
    page.follow(site)
    for host in site.fleet:
        assert (host.state.driver.version, running(host), host.boots) == ("26.04-0.8.6", ["28.49.1014"], boots + 1)
    assert in_service(site)


@pytest.mark.slow
def test_provision_a_node(site):
    page.follow(site)
    old, new = site.fleet
    assert (new.state.driver.version, running(new), new.state.iommu) == ("25.10-2.4.1", [CURRENT], "passthrough")
    assert (new.boots, new.resets, old.changes()) == (1, [], [])
