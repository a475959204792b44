"""A million trials of a hand-written, single-threaded simulation, compiled by Numba (pip install numba)."""

import numpy as np
from numba import njit

from cases import main

TRIAL_COUNT = 1_000_000


@njit(inline="always")
def roll_die(sides: int) -> int:
    return int(np.random.random() * sides) + 1


@njit
def compute_spawn_probability(
    initial_ci: int, toughness: int, modifier: int, is_proximity: bool, test_count: int, trial_count: int = TRIAL_COUNT
) -> float:
    spawn_count = 0
    for _ in range(trial_count):
        ci, cp, weariness, cough, headache = initial_ci, 0, 0, 0, 0
        for _ in range(test_count):
            target, roll, effect_count = ci + modifier - 5 * weariness - 10 * cough, roll_die(100), 0
            is_critical_failure = roll >= (100 if target > 70 else 99)
            if roll <= (1 if target < 30 else 2):
                pass
            elif is_critical_failure and not is_proximity:
                cp, effect_count = cp + roll_die(6), roll_die(4)
            elif is_critical_failure or roll - target >= 30:
                cp, effect_count = cp + roll_die(2), roll_die(2)
            elif roll > target:
                cp, effect_count = cp + 1, 1
            elif roll_die(100) > 10 * toughness - 5 * weariness - 10 * cough - 5 * headache:
                effect_count = 1
            for _ in range(effect_count):
                effect = roll_die(9)
                weariness, cough, headache = (
                    min(weariness + (effect == 1), 3),
                    min(cough + (effect == 2), 3),
                    min(headache + (effect == 3), 3),
                )
            if cp < 6:
                continue
            target, roll = ci - 5 * (cp - 6), roll_die(100)
            if roll <= (1 if target < 30 else 2):
                cp -= roll_die(3)
            elif roll >= (100 if target > 70 else 99):
                cp, ci = cp - roll_die(3), ci - roll_die(6) - roll_die(6) - roll_die(6) - roll_die(6)
            elif target - roll >= 30:
                cp -= 1
            elif roll - target >= 30:
                cp, ci = cp - roll_die(6), ci - roll_die(6) - roll_die(6) - roll_die(6)
            elif roll - target >= 11:
                cp, ci = cp - 6, ci - roll_die(6) - roll_die(6)
            elif target - roll <= 10:
                cp, ci = cp - roll_die(3), ci - roll_die(6)
            if ci <= 0:
                spawn_count += 1
                break
    return spawn_count / trial_count


if __name__ == "__main__":
    compute_spawn_probability(50, 4, 0, False, 0)  # compile before timing
    main(compute_spawn_probability)
