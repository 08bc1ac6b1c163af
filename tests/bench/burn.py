"""Time the burn of eight cards against one, through ansible-playbook: `python -m tests.bench.burn`."""

import argparse
import sys
import tempfile
import time
from pathlib import Path

from tests.sim import Card, Fault, Fleet, Host
from tests.sim.images import firmware_image

PSID, OLD, NEW = "TST_0000000005", "16.28.2006", "16.35.4030"
LIMIT = 1.5


def time_burn(folder, count, burn_seconds, query_seconds):
    image = folder / "new.bin"
    image.write_bytes(firmware_image("FS4", PSID, NEW))
    cards = [Card("connectx5", OLD, psid=PSID, burn_seconds=burn_seconds) for _number in range(count)]
    slow = Fault("mstflint", "slow", match="-d", seconds=query_seconds)
    with Fleet(folder / f"fleet{count}", variables={"fabric_cache_dir": str(folder / "cache")}) as fleet:
        node = fleet.add(Host("node", cards, faults=[slow]))
        options = {"image": str(image), "cards": [{"device": card.address} for card in node.cards]}
        start = time.monotonic()
        result = fleet.play([{"hosts": "all", "gather_facts": False, "tasks": [{"rdma.fabric.hca_firmware": options}]}])
        seconds = time.monotonic() - start
        if result.status != 0 or [card.stored for card in node.cards] != [NEW] * count:
            sys.exit(f"The burn of {count} failed:\n{result.output}")
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--burn-seconds", type=float, default=20, help="how long a stand-in takes to burn")
    parser.add_argument("--query-seconds", type=float, default=1, help="how long it takes to open a card")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        one, eight = (time_burn(Path(folder), n, options.burn_seconds, options.query_seconds) for n in (1, 8))
    print(f"one card {one:.1f} s, eight cards {eight:.1f} s, ratio {eight / one:.2f} (at most {LIMIT})")
    return int(eight / one > LIMIT)


if __name__ == "__main__":
    sys.exit(main())
