"""Benchmark Malison against Storm and Numba, and print the ratios as Markdown.

usage: python3 benches/peers/compare.py

It builds the release binary, and installs the peers in a venv under target/. Malison is timed as a whole process, at
its best of up to five runs. A peer runs once and times itself, excluding its start-up, imports and compilation.
Times are CPU time, which is least sensitive to other load. Only the two-thread speedup is wall-clock time.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
import venv
from pathlib import Path
from typing import Any, NamedTuple

from cases import CASES

PEERS_DIRECTORY = Path(__file__).resolve().parent
ROOT_DIRECTORY = PEERS_DIRECTORY.parents[1]
TARGET_DIRECTORY = Path(os.environ.get("CARGO_TARGET_DIR", ROOT_DIRECTORY / "target"))
MALISON_PATH = TARGET_DIRECTORY / "release/malison"
VENV_DIRECTORY = TARGET_DIRECTORY / "peers"
REFERENCE_DIRECTORY = ROOT_DIRECTORY / "crates/malison/tests/scenarios"
MILLION = 1_000_000


class Measurement(NamedTuple):
    cpu_seconds: float
    megabytes: float
    result: Any
    wall_seconds: float

    def __str__(self) -> str:
        return f"{self.cpu_seconds:.3f} s, {self.megabytes:.0f} MB"


def measure_command(*command: object) -> Measurement:
    """Run `command`, which prints JSON, and measure its time and peak memory."""
    start_time = time.perf_counter()
    with subprocess.Popen([str(argument) for argument in command], stdout=subprocess.PIPE) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    wall_seconds = time.perf_counter() - start_time
    if status:
        sys.exit(f"{command} exited with status {os.waitstatus_to_exitcode(status)}")
    megabytes = usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)
    return Measurement(usage.ru_utime + usage.ru_stime, megabytes, json.loads(output), wall_seconds)


def measure_peer(name: str, case: str) -> Measurement:
    measurement = measure_command(VENV_DIRECTORY / "bin/python", "-B", PEERS_DIRECTORY / f"with_{name}.py", case)
    return measurement._replace(cpu_seconds=measurement.result["seconds"], result=measurement.result["spawn"])


def measure_malison(scenario: Path, thread_count: int = 1, run_count: int = 5, **options: object) -> Measurement:
    arguments = [argument for key, value in options.items() for argument in (f"--{key}", value)]
    command = (MALISON_PATH, "odds", scenario, "--threads", thread_count, "--seed", 1, "--json", *arguments)
    best = min((measure_command(*command) for _ in range(run_count)), key=lambda measurement: measurement.wall_seconds)
    return best._replace(result=best.result["characters"][0])


def print_table_header(*headings: str) -> None:
    print()
    print_row(*headings)
    print_row(*["---"] * len(headings))


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def check_spawn_probability(malison_run: Measurement, peer_run: Measurement, tolerance: float) -> None:
    actual = malison_run.result["measures"]["fate"]["spawn"]
    if abs(actual - peer_run.result) > tolerance:
        sys.exit(f"spawn probability {actual} differs from the peer's {peer_run.result} by more than {tolerance}")


def benchmark_exact() -> float:
    """Compare the exact solver with Storm, and return Storm's CPU seconds for the first case."""
    print_table_header("Exact, one thread", "Storm", "Malison", "Ratio")
    storm_durations = []
    for case in CASES:
        storm_run = measure_peer("storm", case)
        malison_run = measure_malison(REFERENCE_DIRECTORY / f"{case}.toml", measure="fate", method="exact")
        check_spawn_probability(malison_run, storm_run, 1e-9)
        print_row(f"`{case}`", storm_run, malison_run, f"{storm_run.cpu_seconds / malison_run.cpu_seconds:.0f}×")
        storm_durations.append(storm_run.cpu_seconds)
    return storm_durations[0]


def benchmark_simulation() -> None:
    print_table_header("A million trials", "Numba", "Malison, one thread", "Ratio", "Two threads", "Gain by the clock")
    for case in CASES:
        numba_run, scenario = measure_peer("numba", case), REFERENCE_DIRECTORY / f"{case}.toml"
        one_thread, two_threads = (
            measure_malison(scenario, thread_count, measure="fate", method="simulate", trials=MILLION)
            for thread_count in (1, 2)
        )
        check_spawn_probability(one_thread, numba_run, 0.004)
        ratio = numba_run.cpu_seconds / one_thread.cpu_seconds
        speedup = one_thread.wall_seconds / two_threads.wall_seconds
        print_row(f"`{case}`", numba_run, one_thread, f"{ratio:.1f}×", two_threads, f"{speedup:.2f}×")


def benchmark_reference_scenarios(storm_seconds: float) -> None:
    print_table_header(
        "The slowest reference scenarios, with their measures", "Method", "Malison", "Share of Storm on handling"
    )
    measures = {
        path.with_suffix(".toml"): ",".join(json.loads(path.read_text())) for path in REFERENCE_DIRECTORY.glob("*.json")
    }
    runs = {path.stem: measure_malison(path, run_count=2, measure=measure) for path, measure in measures.items()}
    for name, measurement in sorted(runs.items(), key=lambda item: -item[1].cpu_seconds)[:5]:
        print_row(
            f"`{name}`", measurement.result["method"], measurement, f"1/{storm_seconds / measurement.cpu_seconds:.0f}"
        )


def benchmark_scaling() -> None:
    print_table_header("Ten times the work", "Before", "After", "Time")

    def compare_sizes(label: str, *sizes: tuple[Path, int]) -> None:
        small, large = (
            measure_malison(path, run_count=1, measure="fate", method="simulate", trials=trial_count)
            for path, trial_count in sizes
        )
        print_row(label, small, large, f"{large.cpu_seconds / small.cpu_seconds:.1f}×")

    shift_path = REFERENCE_DIRECTORY / "warpstone-shift.toml"
    items_path = PEERS_DIRECTORY.parent / "scenarios/six-items.toml"
    compare_sizes("Trials of `warpstone-shift`, from a million", (shift_path, MILLION), (shift_path, 10 * MILLION))
    compare_sizes("Trials of `six-items`, from 500", (items_path, 500), (items_path, 5000))
    with tempfile.TemporaryDirectory() as directory:
        longer_path = Path(directory) / "longer.toml"
        longer_path.write_text(shift_path.read_text().replace("4 hours", "40 hours"))
        compare_sizes("Turns of `warpstone-shift`", (shift_path, MILLION), (longer_path, MILLION))
        longer_path.write_text(items_path.read_text().replace("14 days", "140 days"))
        compare_sizes("Days of `six-items`", (items_path, 500), (longer_path, 500))


def benchmark_default_options() -> None:
    print_table_header("Default measures and effort, one thread", "Method", "Tests rolled", "Malison")
    for path in sorted((PEERS_DIRECTORY.parent / "scenarios").glob("*.toml")):
        measurement = measure_malison(path, run_count=1)
        trials, tests_per_trial = measurement.result.get("trials"), measurement.result.get("tests_per_trial")
        print_row(
            f"`{path.stem}`",
            f"{trials:,} trials" if trials else "exact",
            f"{trials * tests_per_trial:,.0f}" if trials else "",
            measurement,
        )


def main() -> None:
    subprocess.run(["cargo", "build", "--release", "--bin", "malison"], cwd=ROOT_DIRECTORY, check=True)
    if not VENV_DIRECTORY.exists():
        venv.create(VENV_DIRECTORY, with_pip=True)
    subprocess.run(
        [VENV_DIRECTORY / "bin/pip", "install", "--quiet", "-r", PEERS_DIRECTORY / "requirements.txt"], check=True
    )
    storm_seconds = benchmark_exact()
    benchmark_simulation()
    benchmark_reference_scenarios(storm_seconds)
    benchmark_scaling()
    benchmark_default_options()


if __name__ == "__main__":
    main()
