"""Choosing a size of model that the machine has the memory for."""

from catalog.core import memory
from recommender.engine.personal.sizes import SIZES, largest_within, peak_megabytes
from recommender.engine.votes import Votes
from recommender.models import Build

# The web server, the worker and the system.
OTHERS_MB = 350


def machine_mb() -> int:
    return memory.total_bytes() // 10**6


def choose_size(votes: Votes, kills: int) -> int:
    """A position in SIZES: one smaller for each kill, and below any that has run out of memory."""
    total = machine_mb()
    # A machine's total varies a little from one start to the next.
    too_large = Build.objects.lately_out_of_memory().filter(machine_mb__gte=0.95 * total)
    positions = [size + 1 for size in too_large.values_list("model_size", flat=True)]
    estimate = largest_within(total - OTHERS_MB, votes)
    return min(max([estimate + kills, *positions]), len(SIZES) - 1)


def describe_shortage(position: int, votes: Votes) -> str:
    """For the operator. Empty unless the model is a lesser one."""
    size = SIZES[position]
    if size.lists == SIZES[0].lists:
        return ""
    outcome = "a smaller ranker" if size.lists else "no ranker, and no predicted scores"
    needed = round(peak_megabytes(SIZES[1], votes) + OTHERS_MB, -2)
    return (
        f"For want of memory, For you has {outcome}. The machine has {machine_mb():,} MB, "
        f"and the full one needs about {needed:,.0f} MB that no other program uses."
    )
