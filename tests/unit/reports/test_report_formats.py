"""Each format, read back by a parser that is not ours."""

import csv
import gzip
import io
import json
import re
import subprocess
import sys
from html.parser import HTMLParser
from xml.etree import ElementTree

import jsonschema
import pytest

from ansible_collections.rdma.fabric.plugins.plugin_utils.engine.judge import STATUSES
from ansible_collections.rdma.fabric.plugins.plugin_utils.knowledge.grades import CURES, SEVERITIES
from ansible_collections.rdma.fabric.plugins.plugin_utils.model.changes import ACTIVATIONS
from ansible_collections.rdma.fabric.plugins.plugin_utils.model.settings import FORMATS
from ansible_collections.rdma.fabric.plugins.plugin_utils.parsing.text import printable
from ansible_collections.rdma.fabric.plugins.plugin_utils.reports import comparison
from tests.unit import builders
from tests.unit.builders import PSID, adapter, facts
from tests.unit.reports import fleets
from tests.unit.reports.fleets import AWKWARD, GOOD, OLD, rendered

SCHEMA = json.loads((fleets.ROOT / "docs/report.schema.json").read_text())


def rows(report, **dialect):
    return list(csv.DictReader(io.StringIO(rendered(report, "csv"), newline=""), **dialect))


@pytest.mark.oldest
def test_the_chosen_formats_are_written_beside_the_json(tmp_path):
    every, one = (
        fleets.saved(fleets.mixed(), tmp_path / "a", *FORMATS),
        fleets.saved(fleets.mixed(), tmp_path / "b", "md"),
    )
    assert {path.name for path in every.iterdir()} == {f"report.{ending}" for ending in FORMATS}
    assert {path.name for path in one.iterdir()} == {"report.json", "report.md"}


def test_a_reader_of_the_old_file_is_not_disturbed(tmp_path):
    fleets.saved(fleets.mixed(), tmp_path, "csv")
    with open(tmp_path / "report.csv") as old:
        fleets.saved(fleets.large(2), tmp_path, "csv")
        assert "old1" in old.read() and "old1" not in (tmp_path / "report.csv").read_text()


def test_csv_has_a_row_per_card_and_one_for_a_host_without():
    sheet = rows(fleets.mixed())
    assert [row["host"] for row in sheet] == ["down1", "good1", "good1", "good2", "murky1", "old1", "plain1"]
    assert all(None not in row and None not in row.values() for row in sheet)
    wanted = {"psid": PSID, "serial_number": "SN-OLD", "firmware_running": OLD, "firmware_wanted": GOOD}
    assert wanted.items() <= sheet[5].items() and sheet[5]["errors"] == "firmware-policy firmware-vulnerable"
    assert (sheet[0]["status"], sheet[0]["unknowns"]) == ("unreachable", "host-unreachable")


def test_csv_gives_a_vfs_finding_to_its_own_card():
    cards = adapter(), adapter(bus="5e")
    builders.add_vf(cards[1], holder="guest")
    assert [row["warnings"] for row in rows(builders.report({"node1": facts(*cards)}))] == ["", "zero-node-guid"]


@pytest.mark.parametrize(
    "text", ["=1+1", "+1", "-1", "@SUM(1)", "\t=1", " =1", "\r=1", "a;=1", 'a;"=1', AWKWARD], ids=ascii
)
def test_csv_holds_no_formula_however_it_is_split(text):
    sheet = rendered(builders.report({"node1": facts(adapter(serial_number=text))}), "csv")
    for delimiter in ",;\t":
        cells = [cell for row in csv.reader(io.StringIO(sheet), delimiter=delimiter) for cell in row]
        assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))]
    assert len(sheet.splitlines()) == 2


def cases(report):
    suite = ElementTree.fromstring(rendered(report, "xml")).find("testsuite")
    return suite, {case.get("name"): case for case in suite}


@pytest.mark.parametrize("fail_on", ["error", "never"])
def test_junit_follows_each_hosts_status(fail_on):
    suite, hosts = cases(fleets.reconclude(fleets.mixed(), fail_on))
    results = {name: case[0].tag for name, case in hosts.items() if len(case)}
    assert results.pop("good1") == "system-out"  # it has a card more than its peers, which is info
    assert results == {"old1": "failure", "murky1": "error", "down1": "error", "plain1": "skipped"}
    assert [suite.get(key) for key in ("tests", "failures", "errors", "skipped")] == ["6", "1", "2", "1"]
    assert f"Remedy: Flash {GOOD}." in hosts["old1"][0].text


@pytest.mark.parametrize(("fail_on", "tag"), [("error", "system-out"), ("warning", "failure")])
def test_junit_fails_a_warning_only_on_request(fail_on, tag):
    _suite, hosts = cases(builders.report({"node1": facts(adapter(stored="22.48.1000"))}, fail_on))
    assert hosts["node1"][0].tag == tag


def test_junit_keeps_host_text_as_text():
    _suite, hosts = cases(fleets.awkward())
    (error,) = hosts[printable(AWKWARD)]
    assert error.tag == "error" and not len(error) and printable(AWKWARD) in error.text


def test_markdown_does_not_call_a_minimum_the_target():
    report = builders.report({"a": facts(adapter())}, fabric_firmware=[{"minimum": OLD}])
    assert f"{GOOD} on 1 card, {OLD} (minimum) on 0 cards" in rendered(report, "md")


def test_markdown_names_findings_remedies_and_targets():
    text = rendered(fleets.mixed(), "md")
    assert "- **Error** firmware-policy on old1 (0000:3b:00.0)\n" in text and f"Remedy: Flash {GOOD}." in text
    assert f"PSID {PSID}: {GOOD} (target) on 4 cards, {OLD} on 1 card" in text


def test_markdown_keeps_host_text_as_text():
    from markdown_it import MarkdownIt  # noqa: PLC0415 (the oldest environment collects this file, and lacks it)

    text = rendered(fleets.awkward(), "md")
    blocks = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(text)
    spans = [span for block in blocks for span in block.children or ()]
    assert {span.type for span in spans} == {"text", "code_inline", "strong_open", "strong_close"}
    assert f"Remedy: {printable(AWKWARD)}" in ["".join(s.content for s in block.children or ()) for block in blocks]
    prose = " ".join(span.content for span in spans if span.type == "text")
    assert not re.search(r"@|#1|://|:smile:", prose) and "{{" not in text


def test_markdown_fits_a_comment_whatever_the_fleet():
    report = fleets.large(600, every=1)
    for name, host in report["hosts"].items():
        host["findings"] = [{**host["findings"][0], "message": name * 500}]
    text = rendered(report, "md")
    assert len(text) < 65_536 and "more, which report.html lists" in text


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts = [], {}
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        tag, attributes = self.tags[-1] if self.tags else ("", {})
        self.texts.setdefault(attributes.get("id", tag), data)


def test_host_text_adds_nothing_to_the_pages_markup():
    plain, awkward = Page(rendered(fleets.mixed(), "html")), Page(rendered(fleets.awkward(), "html"))
    assert [tag for tag, _attributes in awkward.tags] == [tag for tag, _attributes in plain.tags]
    assert json.loads(awkward.texts["data"])["hosts"][0]["serials"] == [AWKWARD]


def test_the_page_loads_nothing_and_gives_its_findings_without_scripts():
    page = Page(rendered(fleets.mixed(), "html"))
    assert [one[key] for _tag, one in page.tags for key in ("src", "href") if key in one] == ["data:,"]
    assert page.texts["h1"] == "3 of 6 hosts need attention" and "ERROR firmware-policy on old1" in page.texts["plain"]


@pytest.mark.parametrize(
    ("fleet", "headline"),
    [
        ({"a": facts(adapter())}, "Every host is compliant"),
        ({"a": facts(adapter()), "b": facts()}, "Every host with RDMA hardware is compliant"),
        ({"a": facts()}, "No host has RDMA hardware"),
        ({"a": facts(adapter(psid=None))}, "1 of 1 host needs attention"),
    ],
)
def test_the_headline_is_not_softened_by_fail_on(fleet, headline):
    assert Page(rendered(builders.report(fleet, "never"), "html")).texts["h1"] == headline


def header(report):
    texts = Page(rendered(report, "html")).texts
    return texts["h1"], texts["verdict"]


def test_the_verdict_does_not_contradict_the_headline():
    passed = "The exit status is 0 all the same, because"
    never = fleets.reconclude(fleets.mixed(), "never")
    assert header(never) == ("3 of 6 hosts need attention", f"{passed} fabric_fail_on is never.")
    assert "No host fails" not in rendered(never, "html")  # nor where scripts are off
    tolerant = fleets.add_unreachable(builders.report({"a": facts(adapter())}), "down1")
    assert header({**tolerant, "offenders": [], "max_unreachable": 1})[1] == f"{passed} fabric_max_unreachable is 1."
    tested = fleets.reconclude({**builders.report({"a": facts(adapter(running=OLD))}), "mode": "verify"})
    assert header(tested)[1] == f"{passed} only the traffic test counts."
    warned = {"a": facts(adapter(), memlock=[{"daemon": "slurmd", "bytes": 65536}])}
    assert header(builders.report(warned))[0] == "Every host is compliant, 1 with warnings"
    assert header(builders.report(warned, "warning"))[0] == "Every host is compliant, but the run fails"


def test_the_reports_of_healthy_hosts_compile_nothing_about_plans():
    code = (
        f"import sys; sys.path[:] = {sys.path!r}; from tests.unit import builders as b\n"
        "from ansible_collections.rdma.fabric.plugins.plugin_utils.reports import publishing, view\n"
        f"publishing.render(view.View(b.report({{'n': b.facts(b.adapter())}})), {FORMATS!r}); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    own = {name.rpartition(".")[2] for name in loaded if ".rdma.fabric." in name}
    assert "page" in own and not own & {"downloads", "mstconfig", "consequences", "step_detail"}


def test_every_file_of_the_script_is_in_the_page():
    text = rendered(fleets.mixed(), "html")
    paths = list(fleets.ROOT.glob("plugins/plugin_utils/reports/assets/script/*"))
    assert paths and all(path.read_text() in text for path in paths)


@pytest.mark.parametrize("make", [fleets.mixed, fleets.awkward])
def test_a_report_follows_the_schema_and_the_schema_names_its_every_key(make):
    report = make()
    written = json.loads(rendered(report, "json"))
    assert written == json.loads(json.dumps(report))
    jsonschema.validate(written, SCHEMA)
    host, costs = written["hosts"]["down1"], ("cost", "estimated_cost")
    assert set(written) == set(SCHEMA["properties"]) - {"run", "answers", *costs}
    optional = {"vendors", "traffic", "predicted", "peers", "window", *costs}
    assert set(host) == set(SCHEMA["$defs"]["host"]["properties"]) - optional
    assert set(host["findings"][0]) == set(SCHEMA["$defs"]["finding"]["properties"]) - {"peers", "bulletin", "formerly"}


def test_the_reports_of_release_1_0_0_follow_the_schema():
    paths = sorted((fleets.ROOT / "tests/contract/frozen/reports").glob("*/report.json.gz"))
    assert paths
    for path in paths:
        jsonschema.Draft202012Validator(SCHEMA).validate(json.loads(gzip.decompress(path.read_bytes())))


@pytest.mark.parametrize("ending", ["html", "md"])
def test_an_action_rule_or_outcome_that_is_not_known_here_is_shown(ending):
    report = fleets.mixed()
    host = report["hosts"]["old1"]
    host["findings"].append({**host["findings"][0], "rule": "novel-rule", "advisory": None})
    step = {**host["plan"][0], "action": "novel-action", "blocked": None}
    host.update(changes=[step], outcome={"state": "novel-state", "phase": None, "reason": None})
    for text in (rendered(report, ending), "".join(fleets.screen(report))):
        assert all(word in text for word in ("novel-rule", "novel-action", "novel-state"))


def test_the_page_shows_what_a_further_resource_wants():
    report = fleets.mixed()
    report["hosts"]["old1"]["wanted"].update(mtu={"ib0": "4092 bytes"}, qos="lossless")
    assert all(row in rendered(report, "html") for row in ('["mtu ib0","4092 bytes"', '["qos","lossless"'))


def test_the_schemas_words_are_the_products():
    def words(kind, key):
        return set(SCHEMA["$defs"][kind]["properties"][key]["enum"])

    assert (words("host", "status"), words("finding", "cure")) == (set(STATUSES), set(CURES))
    assert (words("step", "activation"), words("event", "kind")) == (set(ACTIVATIONS), set(comparison.KINDS))
    assert words("finding", "severity") == set(SEVERITIES)


@pytest.mark.parametrize(
    "damage",
    [
        lambda host: host.update(status="fine"),
        lambda host: host["findings"][0].pop("remedy"),
        lambda host: host["plan"][0].update(blocked=True),
        lambda host: host["facts"]["adapters"][0]["firmware"].update(running=22.36),
    ],
)
def test_the_schema_refuses_damage(damage):
    report = json.loads(rendered(fleets.mixed(), "json"))
    damage(report["hosts"]["old1"])
    assert not jsonschema.Draft202012Validator(SCHEMA).is_valid(report)
