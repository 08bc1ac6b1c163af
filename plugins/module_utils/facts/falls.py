"""When each port's link fell in this boot, by the kernel log."""

import re
from typing import TYPE_CHECKING, Dict, List, Optional, Sequence, Tuple

from ..base.machine import Output
from ..tools import kernel_log

if TYPE_CHECKING:
    from ..model.facts import Clock, Port

# The Ethernet drivers log an interface's link. Newer kernels also log that of each RDMA port.
_EVENT = re.compile(
    r"(?:(?:mlx[45]_core|bnxt_en|\bice) (\S+)|mlx4_en:) (\S+): "
    r"(?:Port: (\d+) |NIC )?Link (?:is )?(down|up|active)\b",
    re.IGNORECASE,
)
_MOST_KEPT = 100
_Source = Tuple[Optional[str], str, Optional[str]]


def add(ports: "Sequence[Port]", logs: Sequence[Output], clock: "Clock") -> None:
    """One fall can be in both logs, and under both names. So the longest list counts, and not their sum."""
    for log in logs:
        for (function, name, number), moments in _falls(log.stdout, clock).items():
            siblings = [port for port in ports if port["function"] == function]
            for port in ports:
                is_named = port["port"] == int(number) and port in siblings if number else port["netdev"] == name
                if (is_named or siblings == [port]) and len(moments) > len(port["falls"] or ()):
                    port["falls"] = moments[-_MOST_KEPT:]


def _falls(text: str, clock: "Clock") -> Dict[_Source, List[int]]:
    falls: Dict[_Source, List[int]] = {}
    was_down: Dict[_Source, bool] = {}
    for line in text.splitlines():
        event = _EVENT.search(line[:300]) if " Link " in line else None
        if event:
            source, is_down = (event.group(1), event.group(2), event.group(3)), event.group(4).lower() == "down"
            # A port without a cable logs "Link down" each time that it is enabled.
            moment = _since_boot(line, clock) if is_down and not was_down.get(source) else None
            if moment is not None:
                falls.setdefault(source, []).append(int(moment))
            was_down[source] = is_down
    return falls


def _since_boot(line: str, clock: "Clock") -> Optional[float]:
    written = kernel_log.seconds_since_epoch(line)
    if written is None or clock["epoch"] is None or clock["uptime"] is None:
        return kernel_log.seconds_since_boot(line)
    return written - clock["epoch"] + clock["uptime"]
