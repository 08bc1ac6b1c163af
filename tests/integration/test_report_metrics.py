"""report.prom and the example alerts, under the real promtool."""

import json
import shutil
import subprocess

import pytest
import yaml

from tests.unit import builders
from tests.unit.builders import adapter, facts
from tests.unit.reports import fleets

pytestmark = pytest.mark.skipif(not shutil.which("promtool"), reason="needs promtool, from the prometheus package")
ALERTS = fleets.ROOT / "examples/prometheus/alerts.yml"


def promtool(*arguments, text=None):
    result = subprocess.run(["promtool", *arguments], input=text, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr


def samples(report):
    return [line.rsplit(" ", 1) for line in fleets.rendered(report, "prom").splitlines() if line[0] != "#"]


@pytest.mark.parametrize("make", [fleets.mixed, fleets.awkward])
def test_promtool_accepts_the_metrics(make):
    promtool("check", "metrics", text=fleets.rendered(make(), "prom"))
    series = [name for name, _value in samples(make())]
    assert len(set(series)) == len(series)


def scenario(report, hours, firing):
    """A test for promtool: scraped for that long, the report fires these alerts and no other."""
    return {
        "interval": "5m",
        "input_series": [{"series": name, "values": f"{value}x{hours * 12}"} for name, value in samples(report)],
        "promql_expr_test": [
            {
                "expr": 'group by (alertname, host) (ALERTS{alertstate="firing"})',
                "eval_time": f"{hours}h",
                "exp_samples": [
                    {"labels": f'{{alertname="RdmaFabric{name}", host="{host}"}}'.replace(', host=""', ""), "value": 1}
                    for name, host in firing
                ],
            }
        ],
    }


def test_each_example_alert_fires_on_its_cause_and_none_on_a_healthy_fleet(tmp_path):
    # promtool's clock starts at 1970.
    healthy = {**builders.report({"n1": facts(adapter())}), "generated": "1970-01-01T00:00:00Z"}
    troubled = fleets.with_news(fleets.mixed(), builders.report({"plain1": facts(adapter())}))
    troubled["hosts"]["old1"]["outcome"] = {"state": "failed", "phase": "stage", "reason": "the burn failed"}
    troubled.update(generated="1969-12-30T00:00:00Z", knowledge={**troubled["knowledge"], "as_of": "1969-01-01"})
    firing = [
        *((name, "old1") for name in ("HostNoncompliant", "FirmwareVulnerable", "RolloutFailed")),
        *(("HostNotJudged", host) for host in ("murky1", "down1")),
        ("CardVanished", "plain1"),
        ("ReportStale", ""),
        ("KnowledgeStale", ""),
    ]
    rules = yaml.safe_load(ALERTS.read_text())["groups"][0]["rules"]
    assert {f"RdmaFabric{name}" for name, _host in firing} == {rule["alert"] for rule in rules}
    tests = [scenario(healthy, 27, []), scenario(troubled, 27, firing)]
    (tmp_path / "test.yml").write_text(
        json.dumps({"rule_files": [str(ALERTS)], "evaluation_interval": "5m", "tests": tests})
    )
    promtool("test", "rules", tmp_path / "test.yml")
