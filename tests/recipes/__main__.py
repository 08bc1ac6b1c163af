"""`make practice`: builds a recipe's simulated hosts, and says how to begin."""

import shlex
import shutil
import sys
from pathlib import Path

from .scenarios import SCENARIOS
from .site import Site


def main(folders, recipe=""):
    if recipe not in SCENARIOS:
        lead = f"There is no recipe {recipe!r}. " if recipe else ""
        sys.exit("\n  make practice RECIPE=".join([f"{lead}Choose one:", *SCENARIOS]))
    folder = Path(folders, recipe).resolve()
    if folder.exists():
        Site(folder, recipe).fleet.close()
        shutil.rmtree(folder)
    with Site(folder, recipe) as site:
        SCENARIOS[recipe](site)
        site.finish()
    print(f"""The simulated hosts {", ".join(site.fleet.nodes)} are ready. In a new shell, run:

  . {shlex.quote(str(folder / "activate"))}

That takes you to their folder, which has inventory.yml, and puts Ansible and the collection at hand.
Then follow {Path("docs/recipes", recipe).resolve()}.md.

To begin again, repeat this command. To clean up, close that shell and delete the folder. No daemon runs.""")


if __name__ == "__main__":
    main(*sys.argv[1:])
