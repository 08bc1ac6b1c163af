"""baseline.yml on simulated hosts, and an audit against what it wrote."""

import pytest
import yaml

from tests.sim import Card, Fleet, scenarios

BASELINE = "playbooks/baseline.yml"


def host(name, firmware="22.47.2682", vfs=2, **fields):
    card = Card("connectx6dx", firmware, psid="MT_0000000359", vfs=vfs)
    return scenarios.healthy(name, cards=[card], **{"cmdline": "ro intel_iommu=on iommu=pt pci=realloc"} | fields)


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    odd = host("odd", "22.48.1000", vfs=1, cmdline="ro intel_iommu=on")
    with Fleet(tmp_path_factory.mktemp("baseline"), host("good"), odd, host("lost", reachable=False)) as fleet:
        before = fleet["good"].digest()
        result = fleet.play(BASELINE, "--limit", "good")
        assert result.status == 0 and "fabric-baseline.yml is written, from 1 host" in result.output, result.output
        assert "pass it to audit.yml with -e @FILE" in result.output
        assert fleet["good"].changes() == [] and fleet["good"].digest() == before
        yield fleet


@pytest.mark.oldest
def test_the_good_host_meets_it_and_the_odd_one_is_caught(fleet):
    result = fleet.play("playbooks/compliance.yml", "--check", "--limit", "good,odd", "-e", "@fabric-baseline.yml")
    good, odd = (result.report["hosts"][name] for name in ("good", "odd"))
    assert good["status"] == "compliant" and good["plan"] == [], good["findings"]
    assert {found["source"] for found in good["findings"] if found["severity"] != "info"} <= {"fleet"}
    caught = {"firmware-policy", "sriov-policy", "iommu-policy", "kernel-args-policy"}
    assert caught <= {found["rule"] for found in odd["findings"]}


def test_an_edited_file_stops_the_run_before_any_host_is_contacted(fleet):
    edited = fleet.path / "edited.yml"
    text = (fleet.path / "fabric-baseline.yml").read_text() + "fabric_activate: auto\n"
    edited.write_text(text)
    fleet["odd"].clear_calls()
    result = fleet.play(BASELINE, "--limit", "odd", extra_vars={"fabric_baseline_file": "edited.yml"})
    assert result.status == 2 and "has been edited" in result.output, result.output
    assert edited.read_text() == text and fleet["odd"].calls() == []


@pytest.mark.slow
def test_an_unedited_file_is_kept_current_and_check_mode_only_shows_how(fleet):
    path, text = fleet.path / "again.yml", (fleet.path / "fabric-baseline.yml").read_text()
    path.write_text(text)

    def play(*arguments):
        return fleet.play(BASELINE, *arguments, extra_vars={"fabric_baseline_file": "again.yml"}).output

    assert "is up to date" in play("--limit", "good")
    assert '+  - {psid: "MT_0000000359", version: "22.48.1000"}' in play("--limit", "odd", "--check", "--diff")
    assert path.read_text() == text
    assert "is written" in play("--limit", "odd")
    assert yaml.safe_load(path.read_text())["fabric_firmware"][0]["version"] == "22.48.1000"


@pytest.mark.slow
@pytest.mark.parametrize(("tolerated", "said"), [(0, "lost could not be observed"), (1, "left out: lost")])
def test_an_unreachable_host_stops_it_unless_tolerated(fleet, tmp_path, tolerated, said):
    variables = {"fabric_baseline_file": str(tmp_path / "new.yml"), "fabric_max_unreachable": tolerated}
    result = fleet.play(BASELINE, "--limit", "good,lost", extra_vars=variables)
    assert said in result.output, result.output
    assert (result.status, (tmp_path / "new.yml").exists()) == ((0, True) if tolerated else (2, False))
