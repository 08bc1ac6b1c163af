"""Takes the pictures in docs/images anew: make screenshots"""

import json
import subprocess
import tempfile
from pathlib import Path

from tests.integration import browsers
from tests.unit.reports import cluster, fleets

WIDTH = 1200


def example_report(folder):
    """As `make demo` writes it."""
    variables = json.dumps({"fabric_fail_on": "never", "fabric_report_dir": str(folder)})
    command = ["ansible-playbook", "playbooks/compliance.yml", "--check", "-i", "examples/fleet/inventory.yml"]
    subprocess.run([*command, "-e", variables], cwd=fleets.ROOT, check=True, stdout=subprocess.DEVNULL)
    return (folder / "report.html").as_uri()


def main():
    with tempfile.TemporaryDirectory() as folder, browsers.start("chromium") as browser:
        page, large = browsers.Page(browser), browsers.address_of(cluster.report(), Path(folder))
        page.emulate("light")
        browser.execute_cdp_cmd("Emulation.setScrollbarsHidden", {"hidden": True})
        for name, address, height in (
            ("report", example_report(Path(folder, "example")), 1090),
            ("page-cluster", large, 1420),
            ("page-host", f"{large}#host={cluster.NOISY}", 1320),
        ):
            page.resize(WIDTH, height)
            page.open(address)
            whole = page.one("dialog").screenshot_as_png if "#" in address else browser.get_screenshot_as_png()
            small = subprocess.run(
                ["pngquant", "--nofs", "--strip", "64", "-"], input=whole, check=True, capture_output=True
            )
            (fleets.ROOT / f"docs/images/{name}.png").write_bytes(small.stdout)


if __name__ == "__main__":
    main()
