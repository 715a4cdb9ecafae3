"""Runs the workloads under each allocator, and prints medians and ratios."""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from statistics import median, quantiles
from typing import NamedTuple

from table import print_table
from timings import OURS


class Allocator(NamedTuple):
    name: str
    library: str
    backend: str = ""


class Sample(NamedTuple):
    figure: float
    peak: float


# One sample a round, by allocator.
Samples = dict[str, list[Sample]]

LOCKED = "locked"
PEERS = [
    Allocator("glibc", "libc.so.6"),
    Allocator("jemalloc", "libjemalloc.so.2"),
    Allocator("mimalloc", "libmimalloc.so.2"),
    Allocator("gperftools", "libtcmalloc_minimal.so.4"),
]
UNITS = {
    "calls": "ns",
    "pairs": "ns",
    "handover": "ns",
    "mixed": "ns",
    "crowded": "ns",
    "bulk": "ns",
    "large": "ns",
    "sleepers": "MiB",
}


def measure(program: Path, workload: str, allocator: Allocator) -> Sample | None:
    """Returns None if the allocator's library did not load."""
    environment = dict(os.environ, LD_PRELOAD=allocator.library)
    environment.pop("RSEQCC_BACKEND", None)
    if allocator.backend == LOCKED:
        environment["RSEQCC_BACKEND"] = LOCKED
    run = subprocess.run(
        [program, workload], env=environment, capture_output=True, text=True
    )
    if run.returncode != 0:
        sys.exit(f"{workload} failed under {allocator.name}:\n{run.stderr}")
    report = json.loads(run.stdout)
    if Path(report["library"]).name != Path(allocator.library).name:
        return None
    if report["backend"] != allocator.backend:
        sys.exit(f"the backend is {report['backend']}, not {allocator.backend}")
    return Sample(report["figure"], report["peak"])


def run_rounds(
    program: Path, workload: str, allocators: list[Allocator], rounds: int
) -> Samples:
    """Gives each allocator one turn a round, so that drift affects all alike."""
    samples: Samples = {allocator.name: [] for allocator in allocators}
    # Memory, unlike time, hardly varies.
    for number in range(rounds if UNITS[workload] == "ns" else min(rounds, 3)):
        first = number % len(allocators)
        for allocator in allocators[first:] + allocators[:first]:
            if sample := measure(program, workload, allocator):
                samples[allocator.name].append(sample)
            elif allocator not in PEERS:
                sys.exit(f"cannot preload {allocator.library}")
    for name in [name for name in samples if not samples[name]]:
        print(f"{workload}: skipped {name}, which is not installed", file=sys.stderr)
        del samples[name]
    return samples


def typical(rounds: list[Sample]) -> Sample:
    return Sample(median(s.figure for s in rounds), median(s.peak for s in rounds))


def ratios(samples: Samples, name: str) -> list[float]:
    """How many times our figure the named allocator's was, in each round."""
    return [it.figure / ours.figure for it, ours in zip(samples[name], samples[OURS])]


def describe_ratio(samples: Samples, name: str) -> str:
    """The median, and the quartiles."""
    low, middle, high = quantiles(ratios(samples, name), method="inclusive")
    return f"{middle:.2f} ({low:.2f} to {high:.2f})"


def best_peer(samples: Samples) -> str:
    return min(
        (peer.name for peer in PEERS if peer.name in samples),
        key=lambda name: median(ratios(samples, name)),
    )


def print_report(results: dict[str, Samples]) -> None:
    names = list(next(iter(results.values())))
    figures, peaks, gains = [], [], []
    for workload, samples in results.items():
        medians = [typical(samples[name]) for name in names]
        unit = UNITS[workload]
        figures.append([f"{workload}, {unit}", *(f"{m.figure:.1f}" for m in medians)])
        peaks.append([workload, *(f"{m.peak:.0f}" for m in medians)])
        peer = best_peer(samples)
        gain = [describe_ratio(samples, name) for name in (peer, LOCKED)]
        gains.append([workload, peer, *gain])
    print_table(["Median", *names], figures)
    print_table(["Peak resident MiB", *names], peaks)
    print_table(["Ratio", "best peer", "peer / ours", "locked / ours"], gains)


def draw(results: dict[str, Samples], path: Path) -> None:
    import plot

    relative = {
        workload: {name: ratios(samples, name) for name in samples}
        for workload, samples in results.items()
    }
    plot.draw(relative, "Time, or for sleepers memory, as a multiple of rseqcc's", path)
    print(f"Plot: {path}")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/malloc/run", description=__doc__)
    parser.add_argument("--build", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--rounds", type=int, default=11, help="default: 11")
    parser.add_argument("--plot", type=Path, help="where to draw the SVG")
    parser.add_argument(
        "workloads", nargs="*", help=f"any of {', '.join(UNITS)}; default: all"
    )
    arguments = parser.parse_intermixed_args()
    if arguments.rounds < 2:
        parser.error("quartiles need at least 2 rounds")
    if arguments.plot and not arguments.plot.parent.is_dir():
        parser.error(f"there is no folder {arguments.plot.parent}")
    for workload in arguments.workloads:
        if workload not in UNITS:
            parser.error(f"no workload is called '{workload}'")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    if not arguments.build:
        return  # The run script checks its arguments before it builds anything.
    library = str(arguments.build.resolve() / "lib/librseqcc_malloc.so")
    allocators = [Allocator(OURS, library, "rseq"), Allocator(LOCKED, library, LOCKED)]
    program = arguments.build / "bench/malloc/malloc_workloads"
    cpus = len(os.sched_getaffinity(0))
    print(f"{cpus} CPUs, {arguments.rounds} rounds. Less is better.")
    print("A ratio is the median of the rounds', with its quartiles.\n", flush=True)
    results = {
        workload: run_rounds(program, workload, allocators + PEERS, arguments.rounds)
        for workload in arguments.workloads or UNITS
    }
    print_report(results)
    draw(results, arguments.plot or arguments.build / "bench/malloc.svg")


if __name__ == "__main__":
    main()
