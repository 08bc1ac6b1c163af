"""The guard that the planner and `hca_reset` share: a card that anything uses is not reset."""

from typing import TYPE_CHECKING, Optional, Sequence

if TYPE_CHECKING:
    from .facts import Adapter
    from .topic_facts import Use


def reset_blocker(uses: "Sequence[Use]") -> Optional[str]:
    cut_off = [use["detail"] for use in uses]
    return f"A reset would cut off: {'; '.join(cut_off)}." if cut_off else None


def switch_blocker(card: "Adapter") -> Optional[str]:
    for pf in card["pfs"]:
        if pf["subfunctions"]:
            return f"A reset would delete the subfunctions of {pf['address']}."
        if pf["switchdev"]:
            return f"A reset would take {pf['address']} out of switchdev mode, and end its offloads."
    return None
