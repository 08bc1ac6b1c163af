"""Runs this environment's `ansible-test sanity` on an installed copy of the collection.

It needs no network but the package index, and leaves the user's home alone.
"""

import argparse
import ast
import configparser
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import ansible_test

ROOT = Path(__file__).resolve().parent.parent


def prepare_copy(copy):
    """Adds the settings that the package leaves out."""
    (copy / "tests").mkdir(exist_ok=True)
    shutil.copy(ROOT / "tests/config.yml", copy / "tests")
    if (ROOT / "tests/sanity").is_dir():
        shutil.copytree(ROOT / "tests/sanity", copy / "tests/sanity", dirs_exist_ok=True)
    # ansible-test asks git for the files. The checkout ignores this folder, so nothing at all would be checked.
    subprocess.run(["git", "init", "--quiet"], cwd=copy, check=True)


def seed_pip_bootstrap(home):
    """Fills the cache for each version of pip that this ansible-test may ask for."""
    source = Path(ansible_test.__file__).parent / "_internal/python_requirements.py"
    cache = home / ".ansible/test/cache"
    cache.mkdir(parents=True, exist_ok=True)
    for version in re.findall(r"\bpip=['\"]([\d.]+)", source.read_text()):
        shutil.copy(ROOT / "scripts/pip_bootstrap.py", cache / f"get_pip_{version.replace('.', '_')}.py")


def carry_pip_settings(home):
    """Keeps the user's index and certificates in force: ansible-test drops PIP_* variables, and HOME changes."""
    listing = subprocess.check_output([sys.executable, "-m", "pip", "config", "list"], text=True)
    settings = dict(line.split("=", 1) for line in listing.splitlines())
    config = configparser.RawConfigParser()
    config["global"] = {
        name.removeprefix(section): ast.literal_eval(value)
        for section in ("global.", ":env:.")
        for name, value in settings.items()
        if name.startswith(section)
    }
    config["global"]["quiet"] = "2"
    path = home / ".pip/pip.conf"
    path.parent.mkdir(mode=0o700, exist_ok=True)  # an index's address can hold a password
    with path.open("w") as file:
        config.write(file)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the folder that holds collections/")
    parser.add_argument("--host-python", help="only compile and import, on this Python 3.6; empty if there is none")
    args = parser.parse_args()

    if args.host_python == "":
        print("Skipped: compiling and importing host code needs Python 3.6, and none was found.")
        return 1 if os.environ.get("CI") == "true" else 0

    folder = args.folder.resolve()
    copy = folder / "collections/ansible_collections/rdma/fabric"
    home = folder.with_name(f"{folder.name}-home")  # keeps ansible-test's environments from one copy to the next
    prepare_copy(copy)
    seed_pip_bootstrap(home)
    carry_pip_settings(home)

    tools = Path(sys.executable).parent
    path = [str(tools), os.environ["PATH"]]
    if args.host_python:
        path.insert(1, str(Path(args.host_python).parent))
        selection = ["--python", "3.6", "--test", "compile", "--test", "import"]
    else:
        selection = ["--python", f"{sys.version_info.major}.{sys.version_info.minor}"]
    environment = dict(os.environ, HOME=str(home), PATH=os.pathsep.join(path))
    return subprocess.call([tools / "ansible-test", "sanity", "--local", *selection], cwd=copy, env=environment)


if __name__ == "__main__":
    sys.exit(main())
