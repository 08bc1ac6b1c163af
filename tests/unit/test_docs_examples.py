"""What the manual and the plugins' examples tell a user to type is valid, and their links lead somewhere."""

import ast
import json
import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
import yaml

from ansible_collections.rdma.fabric.plugins.plugin_utils.engine import site_matrix, validation
from ansible_collections.rdma.fabric.plugins.plugin_utils.engine.policy import read_policy
from ansible_collections.rdma.fabric.plugins.plugin_utils.images.catalogue import Source
from ansible_collections.rdma.fabric.plugins.plugin_utils.images.manifests import read_manifest
from ansible_collections.rdma.fabric.plugins.plugin_utils.knowledge import base
from ansible_collections.rdma.fabric.plugins.plugin_utils.model.policy import read_overrides
from ansible_collections.rdma.fabric.plugins.plugin_utils.model.settings import read_settings
from ansible_collections.rdma.fabric.plugins.plugin_utils.model.variables import base_name
from ansible_collections.rdma.fabric.plugins.plugin_utils.parsing.documents import plain

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("roles/*/README.md"))]
RECIPES = sorted(ROOT.glob("docs/recipes/*.md"))  # test_recipes.py runs their policies
TESTS_PAGES = sorted(ROOT.glob("tests/*/README.md"))
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
MODULES = {f"rdma.fabric.{path.stem}" for path in ROOT.glob("plugins/modules/[a-z]*.py")}


def name_of(path):
    return str(path.relative_to(ROOT))


def blocks(page, *languages):
    return [textwrap.dedent(text) for language, text in FENCE.findall(page.read_text()) if language in languages]


def yaml_examples():
    for page in PAGES:
        yield from ((f"{name_of(page)}-{number}", text) for number, text in enumerate(blocks(page, "yaml", "yml"), 1))
    for plugin in sorted(ROOT.glob("plugins/*/*.py")):
        match = re.search(r'^EXAMPLES = (r?""".*?""")', plugin.read_text(), re.MULTILINE | re.DOTALL)
        if match:
            yield name_of(plugin), ast.literal_eval(match[1])


EXAMPLES = dict(yaml_examples())


def mappings(value):
    if isinstance(value, dict):
        yield value
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from mappings(inner)


def is_manifest(example):
    return isinstance(example, list) and all("sha256" in entry for entry in example)


def is_templated(value):
    return "{{" in str(value)


def ansible(folder, tool, *arguments):
    """Run one of Ansible's tools as if the collection were installed, which importing a playbook by name needs."""
    collection = folder / "collections/ansible_collections/rdma/fabric"
    collection.mkdir(parents=True)
    for part in ("meta", "playbooks", "plugins", "roles"):
        (collection / part).symlink_to(ROOT / part)
    environment = {name: value for name, value in os.environ.items() if not name.startswith("ANSIBLE_")}
    environment.update(ANSIBLE_HOME=str(folder))
    argv = [Path(sys.executable).with_name(tool), *arguments]
    result = subprocess.run(
        argv, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def documented(tmp_path_factory):
    manual = json.loads(ansible(tmp_path_factory.mktemp("doc"), "ansible-doc", "--json", *MODULES))
    return {module: manual[module]["doc"].get("options", {}) for module in MODULES}


def check_variables(variables):
    ours = {name: value for name, value in variables.items() if name.startswith("fabric_")}
    assert {base_name(name) for name in ours} <= validation.NAMES
    literal = plain({name: value for name, value in ours.items() if not is_templated(value)})
    read_settings(literal, 0)
    read_overrides(literal)
    read_policy(literal, base.load())


def check_options(given, options):
    by_name = {alias: option for name, option in options.items() for alias in (name, *option.get("aliases", ()))}
    assert given.keys() <= by_name.keys()
    for name, option in options.items():
        assert not option.get("required") or given.keys() & {name, *option.get("aliases", ())}, f"{name} is missing"
    for name, value in given.items():
        option = by_name[name]
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, dict) and "suboptions" in option:
                check_options(item, option["suboptions"])
            elif "choices" in option and not is_templated(item):
                assert item in option["choices"]


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_has_valid_variables_and_module_options(name, documented, tmp_path, monkeypatch):
    monkeypatch.setattr(site_matrix, "_file_rows", lambda _path: [])  # the files that examples name are the reader's
    example = yaml.safe_load(EXAMPLES[name].replace('sha256: "..."', f"sha256: {'f' * 64}"))
    if isinstance(example, dict) and "kind" in example:
        (tmp_path / "knowledge.yml").write_text(EXAMPLES[name])
        base.load([tmp_path])
    elif is_manifest(example):
        (tmp_path / "manifest.yml").write_text(yaml.safe_dump(example))
        assert all(isinstance(one, Source) for one in read_manifest(str(tmp_path / "manifest.yml")))
    elif not isinstance(example, list):
        assert all(key.startswith(("fabric_", "ansible_")) for key in example), "neither policy, tasks nor plays"
    for mapping in mappings(example):
        check_variables({str(key): value for key, value in mapping.items()})
        for module in MODULES.intersection(mapping):
            check_options(mapping[module] or {}, documented[module])


def test_ansible_loads_every_example_of_tasks_or_plays(tmp_path):
    for name, text in EXAMPLES.items():
        example = yaml.safe_load(text)
        if isinstance(example, list) and not is_manifest(example):
            is_play = [any(key == "hosts" or key.endswith("import_playbook") for key in item) for item in example]
            plays = [
                one if whole else {"hosts": "all", "tasks": [one]} for one, whole in zip(example, is_play, strict=True)
            ]
            (tmp_path / f"{name.replace('/', '-')}.yml").write_text(yaml.safe_dump(plays, sort_keys=False))
    playbooks = sorted(tmp_path.glob("*.yml"))
    checked = ansible(tmp_path, "ansible-playbook", "--syntax-check", "--inventory", "localhost,", *playbooks)
    assert checked.count("playbook: ") == len(playbooks) > 0


@pytest.mark.parametrize("page", PAGES + RECIPES, ids=name_of)
def test_the_commands_name_targets_playbooks_and_variables_that_exist(page):
    commands = re.sub(r"#.*", "", "\n".join(blocks(page, "sh", "shell", "bash", "console")))
    targets = re.findall(r"^([a-z-]+):", (ROOT / "Makefile").read_text(), re.MULTILINE)
    playbooks = re.findall(r"(?:playbooks/|ansible-playbook\b.*rdma\.fabric\.)(\w+)", commands)
    assert set(re.findall(r"^\W*make ([a-z-]+)", commands, re.MULTILINE)) <= set(targets)
    assert set(playbooks) <= {path.stem for path in ROOT.glob("playbooks/*.yml")}
    assert set(map(base_name, re.findall(r"\b(fabric_\w+)(?:=|\":)", commands))) <= validation.NAMES


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_a_setting_within_a_sentence_is_valid(page):
    for setting in re.findall(r"`(fabric_\w+: [^`]+)`", FENCE.sub("", page.read_text())):
        check_variables(yaml.safe_load(setting))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, *RECIPES, ROOT / "CHANGELOG.md", *TESTS_PAGES], ids=name_of)
def test_relative_links_resolve(page):
    prose = re.sub(r"`[^`\n]*`", "", FENCE.sub("", page.read_text()))
    broken = []
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#\s]*)#?([^)\s]*)\)", prose):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{path}#{anchor}".rstrip("#"))
    assert not broken, broken


def test_the_policy_page_has_one_row_for_each_variable_and_the_true_defaults():
    rows = re.findall(r"^\| `(fabric_\w+)` \| (.*?) \|", (ROOT / "docs/policy.md").read_text(), re.MULTILINE)
    assert sorted(name for name, _default in rows) == sorted(validation.NAMES)
    stated = {name: yaml.safe_load(default[1:-1]) for name, default in rows if re.fullmatch("`[^`]*`", default)}
    assert read_policy(stated, base.load()) == read_policy({}, base.load())
    # Left unset, this one lets a merge keep the setting of its reports.
    assert read_settings(stated, 0) == read_settings({"fabric_fail_on": "error"}, 0)
