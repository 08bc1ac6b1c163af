"""The collection as users get it: installed from a package or a git URL, and run far from any checkout."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
TOOLS = Path(sys.executable).parent
FLEET = ROOT / "examples/fleet/inventory.yml"
AUDIT = ["--check", "--inventory", FLEET, "--extra-vars", "fabric_fail_on=never"]


def run(folder, *command):
    """Runs a command for a user whose Ansible knows only what was installed from `folder`."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("ANSIBLE_", "GIT_"))}
    environment.update(ANSIBLE_HOME=str(folder / "ansible"), ANSIBLE_COLLECTIONS_SCAN_SYS_PATH="false")
    result = subprocess.run(
        command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def install(folder, source):
    run(folder, TOOLS / "ansible-galaxy", "collection", "install", source)
    return folder / "ansible/collections/ansible_collections/rdma/fabric"


def package(folder):
    run(folder, TOOLS / "ansible-galaxy", "collection", "build", ROOT)
    (archive,) = folder.glob("rdma-fabric-*.tar.gz")
    return archive


def git_url(folder):
    """A repository of the working tree, so that changes count before they are committed."""
    repository = folder / "repository"
    names = run(folder, "git", "-C", ROOT, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    for name in filter(None, names.split("\0")):
        if os.path.lexists(ROOT / name):
            (repository / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, repository / name, follow_symlinks=False)
    git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    run(folder, *git, "init")
    run(folder, *git, "add", ".")
    run(folder, *git, "commit", "--no-gpg-sign", "--message", "Working tree")
    return f"git+file://{repository}"


def assert_fleet_was_judged(folder):
    report = json.loads((folder / "fabric-report/report.json").read_text())
    inventory = json.loads(run(folder, TOOLS / "ansible-inventory", "--inventory", FLEET, "--list"))
    assert set(report["hosts"]) == {host for group in inventory.values() for host in group.get("hosts", [])}
    assert {"compliant", "noncompliant"} <= {host["status"] for host in report["hosts"].values()}


@pytest.mark.parametrize("source", [pytest.param(package, marks=pytest.mark.oldest), git_url])
def test_installed_collection_runs_by_name(tmp_path, source):
    install(tmp_path, source(tmp_path))
    run(tmp_path, TOOLS / "ansible-playbook", "rdma.fabric.compliance", *AUDIT)
    assert_fleet_was_judged(tmp_path)


def test_site_playbook_imports_the_installed_collection(tmp_path):
    install(tmp_path, package(tmp_path))
    site = tmp_path / "site/site.yml"
    site.parent.mkdir()
    site.write_text("- ansible.builtin.import_playbook: rdma.fabric.compliance\n")
    run(tmp_path, TOOLS / "ansible-playbook", site, *AUDIT)
    assert_fleet_was_judged(tmp_path)


def test_package_holds_the_product_and_no_development_files(tmp_path):
    installed = install(tmp_path, package(tmp_path))
    entries = {entry.name for entry in installed.iterdir()}
    assert {"COPYING", "meta", "playbooks", "plugins"} <= entries
    assert not entries & {".build", ".ci", "Makefile", "extensions", "requirements", "scripts", "tests"}
    assert not (installed / "playbooks/collections").exists()
