"""Runs a benchmark program in interleaved rounds and collects its times."""

import json
import statistics
import subprocess
from collections import defaultdict

OURS = "rseqcc"

# Nanoseconds of CPU time for one operation, in each round, by row and variant.
Rounds = dict[str, dict[str, list[float]]]


def parse_name(name: str) -> tuple[str, str, int]:
    row, variant, threads = name.split("/")
    return row, variant, int(threads.removeprefix("threads:"))


def run(program: str, *flags: str) -> str:
    flags = tuple(f"--benchmark_{flag}" for flag in flags)
    return subprocess.check_output([program, *flags], text=True)


def list_names(program: str) -> list[str]:
    return run(program, "list_tests").splitlines()


def measure(
    program: str, names: list[str], rounds: int, seconds: float
) -> tuple[Rounds, dict[str, str]]:
    """Returns the times, in the order of `names`, and the run's context."""
    output = json.loads(
        run(
            program,
            "format=json",
            f"filter=^({'|'.join(names)})$",
            f"min_time={seconds}",
            f"repetitions={rounds}",
            "enable_random_interleaving",
        )
    )
    by_name = defaultdict(list)
    for result in output["benchmarks"]:
        if result["run_type"] == "iteration":
            by_name[result["run_name"]].append(result["cpu_time"])
    times: Rounds = defaultdict(dict)
    for name in names:
        row, variant, _ = parse_name(name)
        times[row][variant] = by_name[name]
    return times, output["context"]


def typical(rounds: list[float]) -> float:
    """The lower quartile, since a disturbance can only slow these loops."""
    return sorted(rounds)[len(rounds) // 4]


def spread(times: Rounds) -> float:
    """The median distance of a round from its typical time, as a fraction."""
    return statistics.median(
        abs(time / typical(rounds) - 1)
        for variants in times.values()
        for rounds in variants.values()
        for time in rounds
    )


def variants_of(times: Rounds) -> list[str]:
    return list(dict.fromkeys(each for row in times.values() for each in row))
