"""The examples of docs/extending.md do what the page says."""

import re
from pathlib import Path

import yaml

from ansible_collections.rdma.fabric.plugins.plugin_utils.knowledge import base
from tests.unit import builders

PAGE = (Path(__file__).resolve().parents[2] / "docs" / "extending.md").read_text()


def examples(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def test_each_site_rule_fires_and_spares_a_twin():
    policy = yaml.safe_load(examples("yaml")[0])
    names = {rule["rule"] for rule in policy["fabric_rules"]}
    log = builders.log("mlx5_core 0000:3b:00.0: Port module event: module 0, Cable unplugged", **policy)
    faulty = builders.facts(builders.adapter(), system={"kernel": "5.4.0"}, kernel_log=log)
    twin = builders.facts(builders.adapter(psid="MT_0000000359"))
    assert names <= {found.rule for found in builders.findings(faulty, **policy)}
    assert builders.findings(twin, **policy) == []


def test_the_matrix_row_and_its_csv_judge_alike(tmp_path):
    (tmp_path / "matrix.csv").write_text(examples("csv")[0])
    host = builders.facts(builders.adapter(running="22.43.3608"), driver=builders.driver("doca", "24.10-3.2.5"))
    for policy in (yaml.safe_load(examples("yaml")[1]), {"fabric_matrix": str(tmp_path / "matrix.csv")}):
        (found,) = builders.findings(host, "firmware-driver-mismatch", **policy)
        assert (found.severity, found.expected) == ("error", "22.43.8002")


def test_the_data_file_loads_and_repeats_built_in_rows(tmp_path):
    (tmp_path / "matrix.yml").write_text(re.sub(r'as_of: ".*"', 'as_of: "2099-01-01"', examples("text")[0]))
    rows = base.load([tmp_path]).matrix.rows
    assert len(rows) == 2 and all(row in base.load().matrix.rows for row in rows)


def test_the_floor_adds_to_the_built_in_ones(tmp_path):
    (tmp_path / "floors.yml").write_text(next(text for text in examples("text") if "kind: floors" in text))
    assert base.load([tmp_path]).floors[:-1] == base.load().floors
