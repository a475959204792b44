"""Exact odds by the Storm model checker (pip install stormpy), on a model reduced by hand to the relevant state."""

import tempfile
from collections.abc import Callable

import stormpy

from cases import main

EffectsPmf = dict[tuple[int, int, int], float]
Update = Callable[[int], str]


def compute_dice_pmf(count: int, sides: int) -> dict[int, float]:
    pmf = {0: 1.0}
    for _ in range(count):
        next_pmf: dict[int, float] = {}
        for total, probability in pmf.items():
            for face in range(1, sides + 1):
                next_pmf[total + face] = next_pmf.get(total + face, 0) + probability / sides
        pmf = next_pmf
    return pmf


def build_prism_model(ci: int, toughness: int, modifier: int, is_proximity: bool) -> str:
    # One exposure test is four chain steps: the test, the minor effects, the threshold test, the CI loss.
    def compute_effects_pmf(count: int) -> EffectsPmf:
        pmf = {(0, 0, 0): 1.0}
        for _ in range(count):
            next_pmf: EffectsPmf = {}
            for (weariness, cough, headache), probability in pmf.items():
                for key, weight in (
                    ((min(weariness + 1, 3), cough, headache), 1),
                    ((weariness, min(cough + 1, 3), headache), 1),
                    ((weariness, cough, min(headache + 1, 3)), 1),
                    ((weariness, cough, headache), 6),
                ):
                    next_pmf[key] = next_pmf.get(key, 0) + probability * weight / 9
            pmf = next_pmf
        return pmf

    def compute_mixture_pmf(sides: int) -> EffectsPmf:
        mixture: EffectsPmf = {}
        for count in range(1, sides + 1):
            for key, probability in compute_effects_pmf(count).items():
                mixture[key] = mixture.get(key, 0) + probability / sides
        return mixture

    def format_effects(pmf: EffectsPmf) -> str:
        return " + ".join(
            f"{probability!r}:(s'=2)&(k'=0)&(w'=min(w+{weariness},3))&(c'=min(c+{cough},3))&(h'=min(h+{headache},3))"
            for (weariness, cough, headache), probability in pmf.items()
        )

    def format_ci_loss(count: int) -> str:
        return " + ".join(
            f"{probability!r}:(s'=0)&(k'=0)&(ci'=max(ci-{roll},0))"
            for roll, probability in compute_dice_pmf(count, 6).items()
        )

    def format_uniform_choice(weight: str, sides: int, update: Update) -> str:
        return " + ".join(f"({weight})/{sides}:{update(roll)}" for roll in range(1, sides + 1))

    def build_gain_update(branch: int) -> Update:
        return lambda roll: f"(s'=1)&(k'={branch})&(cp'=min(cp+{roll},40))"

    def build_loss_update(branch: int) -> Update:
        return lambda roll: f"(s'=3)&(k'={branch})&(cp'=cp-{roll})"

    critical_failure = (
        format_uniform_choice("(100-hi)/100", 2, build_gain_update(2))
        if is_proximity
        else format_uniform_choice("(100-hi)/100", 6, build_gain_update(3))
    )
    return f"""dtmc
formula t = ci + ({modifier}) - 5*w - 10*c;
formula lo = t < 30 ? 1 : 2;
formula hi = t > 70 ? 99 : 98;
formula ok = min(max(t, lo), hi);
formula near = min(max(t + 29, lo), hi);
formula tough = min(max({toughness * 10} - 5*w - 10*c - 5*h, 0), 100);
formula u = ci - 5*(cp - 6);
formula ulo = u < 30 ? 1 : 2;
formula uhi = u > 70 ? 99 : 98;
formula a = min(max(u - 30, ulo), uhi);
formula b = min(max(u - 11, ulo), uhi);
formula d = min(max(u + 10, ulo), uhi);
formula e = min(max(u + 29, ulo), uhi);
module m
  ci : [0..100] init {ci}; cp : [0..40] init 0;
  w : [0..3] init 0; c : [0..3] init 0; h : [0..3] init 0;
  s : [0..3] init 0; k : [0..4] init 0;
  [] ci=0 -> 1:true;
  [] ci>0 & s=0 -> (lo + (ok-lo)*tough/100)/100:(s'=1) + (ok-lo)*(100-tough)/10000:(s'=1)&(k'=1)
     + {format_uniform_choice("(near-ok)/100", 1, build_gain_update(1))} + {format_uniform_choice("(hi-near)/100", 2, build_gain_update(2))} + {critical_failure};
  [] ci>0 & s=1 & k=0 -> 1:(s'=2);
  [] ci>0 & s=1 & k=1 -> {format_effects(compute_mixture_pmf(1))};
  [] ci>0 & s=1 & k=2 -> {format_effects(compute_mixture_pmf(2))};
  [] ci>0 & s=1 & k=3 -> {format_effects(compute_mixture_pmf(4))};
  [] ci>0 & s=2 & cp<6 -> 1:(s'=3);
  [] ci>0 & s=2 & cp>=6 -> {format_uniform_choice("ulo/100", 3, build_loss_update(0))} + (a-ulo)/100:{build_loss_update(0)(1)} + (b-a)/100:(s'=3)
     + {format_uniform_choice("(d-b)/100", 3, build_loss_update(1))} + (e-d)/100:{build_loss_update(2)(6)}
     + {format_uniform_choice("(uhi-e)/100", 6, build_loss_update(3))} + {format_uniform_choice("(100-uhi)/100", 3, build_loss_update(4))};
  [] ci>0 & s=3 & k=0 -> 1:(s'=0);
  [] ci>0 & s=3 & k=1 -> {format_ci_loss(1)};
  [] ci>0 & s=3 & k=2 -> {format_ci_loss(2)};
  [] ci>0 & s=3 & k=3 -> {format_ci_loss(3)};
  [] ci>0 & s=3 & k=4 -> {format_ci_loss(4)};
endmodule
"""


def compute_spawn_probability(ci: int, toughness: int, modifier: int, is_proximity: bool, test_count: int) -> float:
    with tempfile.NamedTemporaryFile("w", suffix=".pm") as file:
        file.write(build_prism_model(ci, toughness, modifier, is_proximity))
        file.flush()
        program = stormpy.parse_prism_program(file.name)
    properties = stormpy.parse_properties(f"P=? [ F<={4 * test_count} ci=0 ]", program)
    chain = stormpy.build_model(program, properties)
    return stormpy.model_checking(chain, properties[0], only_initial_states=True).get_value(chain.initial_states[0])


if __name__ == "__main__":
    main(compute_spawn_probability)
