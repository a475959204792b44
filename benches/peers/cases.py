"""The benchmark cases. Each is the probability of becoming a spawn during one continuous exposure."""

import json
import sys
import time
from collections.abc import Callable
from typing import NamedTuple


class Case(NamedTuple):
    ci: int
    toughness: int
    modifier: int
    is_proximity: bool
    test_count: int


# Each key is the name of the equivalent Malison scenario file.
CASES = {
    "warpstone-handling": Case(50, 4, -20, False, 10),
    "warpstone-proximity": Case(50, 4, 20, True, 30),
    "warpstone-shift": Case(92, 3, 45, True, 240),
}


def main(compute_spawn_probability: Callable[..., float]) -> None:
    """Print the result and CPU time of each case in `sys.argv` (default: all), excluding start-up and imports."""
    for name in sys.argv[1:] or CASES:
        start_time = time.process_time()
        probability = compute_spawn_probability(*CASES[name])
        print(json.dumps({"case": name, "spawn": probability, "seconds": time.process_time() - start_time}), flush=True)
