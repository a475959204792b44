"""Exact odds by Icepool (pip install icepool). The shortest case takes minutes."""

from functools import cache

from icepool import Die, d, d100
from icepool import map as map_dice

from cases import main

State = tuple[int, int, int, int, int]


def classify_roll(roll: int, target: int, thresholds: tuple[int, ...]) -> int:
    if roll <= (1 if target < 30 else 2):
        return 0
    if roll >= (100 if target > 70 else 99):
        return len(thresholds) + 2
    return 1 + sum(target - roll < margin for margin in thresholds)


@cache
def compute_band_distribution(target: int, thresholds: tuple[int, ...]) -> Die:
    return d100.map(lambda roll: classify_roll(roll, target, thresholds))


def apply_effect(weariness: int, cough: int, headache: int) -> Die:
    return Die(
        [
            (min(weariness + 1, 3), cough, headache),
            (weariness, min(cough + 1, 3), headache),
            (weariness, cough, min(headache + 1, 3)),
            (weariness, cough, headache),
        ],
        times=[1, 1, 1, 6],
    )


@cache
def apply_effects(weariness: int, cough: int, headache: int, sides: int) -> Die:
    return d(sides).map(
        lambda effect_count: Die([(weariness, cough, headache)]).map(apply_effect, star=True, repeat=effect_count)
    )


def compute_spawn_probability(
    initial_ci: int, toughness: int, modifier: int, is_proximity: bool, test_count: int
) -> float:
    SPAWN_STATE = (0, 0, 0, 0, 0)

    @cache
    def apply_exposure_test(ci: int, cp: int, weariness: int, cough: int, headache: int) -> State | Die:
        if ci == 0:
            return SPAWN_STATE

        def apply_band(band: int) -> State | Die:
            if band == 0:
                return (ci, cp, weariness, cough, headache)
            if band <= 2:
                resist_percent = min(max(toughness * 10 - 5 * weariness - 10 * cough - 5 * headache, 0), 100)
                return Die(
                    [
                        (ci, cp, weariness, cough, headache),
                        apply_effects(weariness, cough, headache, 1).map(
                            lambda outcome: (ci, cp, *outcome), star=False
                        ),
                    ],
                    times=[resist_percent, 100 - resist_percent],
                )
            points, count = (1, 1) if band == 3 else (2, 2) if band == 4 or is_proximity else (6, 4)
            return map_dice(
                lambda gain, outcome: (ci, cp + gain, *outcome),
                d(points),
                apply_effects(weariness, cough, headache, count),
                star=False,
            )

        return compute_band_distribution(ci + modifier - 5 * weariness - 10 * cough, (30, 0, -29)).map(apply_band)

    @cache
    def compute_losses(ci: int, cp: int) -> Die:
        rows = [(d(3), 0), (1, 0), (0, 0), (d(3), d(6)), (6, 2 @ d(6)), (d(6), 3 @ d(6)), (d(3), 4 @ d(6))]
        return compute_band_distribution(ci - 5 * (cp - 6), (30, 11, -10, -29)).map(
            lambda band: map_dice(lambda cp_loss, ci_loss: (max(ci - ci_loss, 0), cp - cp_loss), *rows[band])
        )

    @cache
    def apply_threshold_test(ci: int, cp: int, weariness: int, cough: int, headache: int) -> State | Die:
        if ci == 0 or cp < 6:
            return (ci, cp, weariness, cough, headache)
        return compute_losses(ci, cp).map(
            lambda new_ci, new_cp: (new_ci, new_cp, weariness, cough, headache) if new_ci else SPAWN_STATE, star=True
        )

    state = Die([(initial_ci, 0, 0, 0, 0)])
    for _ in range(test_count):
        state = state.map(apply_exposure_test, star=True).map(apply_threshold_test, star=True)
    return state.quantity(SPAWN_STATE) / state.denominator()


if __name__ == "__main__":
    main(compute_spawn_probability)
