"""The working tree as an installed collection, for what calls its playbooks by name."""

import shutil
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples"


def linked(folder):
    """Return the environment of a user who has the collection in `folder`."""
    collection = folder / "ansible_collections/rdma/fabric"
    collection.mkdir(parents=True)
    for name in ("galaxy.yml", "meta", "plugins", "roles"):
        (collection / name).symlink_to(ROOT / name)
    shutil.copytree(ROOT / "playbooks", collection / "playbooks", ignore=shutil.ignore_patterns("collections"))
    return {"ANSIBLE_COLLECTIONS_PATH": str(folder)}
