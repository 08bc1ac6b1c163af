"""perftest's ib_write_bw: the bandwidth of RDMA writes from the client to the server."""

import re
from typing import TYPE_CHECKING, List, Optional

from ..base.machine import Output

if TYPE_CHECKING:
    from ..model.outage_records import TrafficEndpoint
    from ..model.results import TrafficLink

PROGRAM = "ib_write_bw"


def _side(end: "TrafficEndpoint", link: "TrafficLink") -> List[str]:
    # Not through RDMA-CM (-R), where the route would choose the device: several ports can share a subnet.
    gid = [] if end["gid"] is None else ["-x", str(end["gid"])]
    pkey = [] if end.get("pkey") is None else [f"--pkey_index={end['pkey']}"]
    test = ["-p", str(link["port"]), "-D", str(link["duration"]), "-F", "--report_gbits"]
    return [PROGRAM, "-d", end["device"], "-i", str(end["port"]), *gid, *pkey, *test]


def server(link: "TrafficLink") -> List[str]:
    return _side(link["server"], link)


def client(link: "TrafficLink") -> List[str]:
    return [*_side(link["client"], link), link["server"]["address"]]


def found_no_listener(output: Output) -> bool:
    return "Couldn't connect to" in output.stderr + output.stdout


def parse_bandwidth(text: str) -> Optional[float]:
    """Return the average in Gb/s."""
    row = re.search(r"BW average\[Gb/sec\].*\n\s*\d+\s+\d+\s+\S+\s+(\d+(?:\.\d+)?)\s", text)
    return float(row.group(1)) if row else None
