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
INSTALLED = "ansible/collections/ansible_collections/rdma/fabric"
HOSTS = ["gpu001", "incident1"]
AUDIT = ["--check", "--inventory", FLEET, "--limit", ",".join(HOSTS), "--extra-vars", "fabric_fail_on=never"]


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
    return folder / INSTALLED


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
    assert [report["hosts"][name]["status"] for name in HOSTS] == ["compliant", "noncompliant"]
    assert (folder / "fabric-report/report.html").exists()


@pytest.fixture(scope="module")
def packaged(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packaged")
    return install(folder, package(folder))


@pytest.fixture
def home(tmp_path, packaged):
    """A user's folder with the package installed."""
    shutil.copytree(packaged, tmp_path / INSTALLED, symlinks=True)
    return tmp_path


@pytest.mark.oldest
def test_installed_package_runs_by_name(home):
    run(home, TOOLS / "ansible-playbook", "rdma.fabric.compliance", *AUDIT)
    assert_fleet_was_judged(home)


def test_collection_from_git_runs_by_name(tmp_path):
    install(tmp_path, git_url(tmp_path))
    run(tmp_path, TOOLS / "ansible-playbook", "rdma.fabric.compliance", *AUDIT)
    assert_fleet_was_judged(tmp_path)


@pytest.mark.slow
def test_site_playbook_imports_the_installed_collection(home):
    site = home / "site/site.yml"
    site.parent.mkdir()
    site.write_text("- ansible.builtin.import_playbook: rdma.fabric.compliance\n")
    run(home, TOOLS / "ansible-playbook", site, *AUDIT)
    assert_fleet_was_judged(home)


def test_package_holds_the_product_and_no_development_files(packaged):
    entries = {entry.name for entry in packaged.iterdir()}
    assert {"COPYING", "meta", "playbooks", "plugins"} <= entries
    assert not entries & {".build", ".ci", "Makefile", "extensions", "requirements", "scripts", "tests"}
    assert not (packaged / "playbooks/collections").exists()
