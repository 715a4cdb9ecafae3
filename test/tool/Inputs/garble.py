"""Runs `rseqcc verify` on damaged copies of files. Each must get one answer."""

import argparse
import collections
import os
import random
import re
import subprocess
import sys
import tempfile

EXTREMES = [0, 1, 0x7F, 0xFFFF, 1 << 31, (1 << 32) - 1, 1 << 63, (1 << 64) - 1]


def garble(original, rng):
    if rng.random() < 0.05:
        return original[: rng.randrange(len(original))]
    data = bytearray(original)
    for _ in range(rng.choice([1, 2, 8, 40])):
        size = rng.choice([1, 1, 2, 4, 8])
        at = rng.randrange(len(data) // size) * size
        value = rng.choice([rng.getrandbits(64), rng.choice(EXTREMES)])
        end = at + size
        data[at:end] = value.to_bytes(8, "little")[:size]
    return data


def answers(original, copies, rng):
    """Yields "unreadable", "broken" or "clean" for each copy."""
    with tempfile.TemporaryDirectory() as folder:
        names = [f"copy{number}" for number in range(copies)]
        for name in names:
            with open(os.path.join(folder, name), "wb") as file:
                file.write(garble(original, rng))
        command = ["rseqcc", "verify", "--list", *names]
        run = subprocess.run(command, cwd=folder, capture_output=True, timeout=600)
    if run.returncode not in (0, 1, 2):
        sys.exit(f"exit code {run.returncode}: {run.stderr[-3000:]}")
    for _ in re.findall(rb"^rseqcc: error: copy\d+: .", run.stderr, re.M):
        yield "unreadable"
    for summary in re.findall(rb"^copy\d+: \w+ sequences?(, .*)?$", run.stdout, re.M):
        yield "broken" if re.search(rb"\d", summary) else "clean"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--copies", type=int, required=True)
    parser.add_argument("files", nargs="+")
    options = parser.parse_args()
    rng = random.Random(options.seed)
    counts = collections.Counter()
    for path in options.files:
        with open(path, "rb") as file:
            counts.update(answers(file.read(), options.copies, rng))
    print(dict(counts))
    assert sum(counts.values()) == options.copies * len(options.files)
    assert len(counts) == 3, "the damage does not reach every outcome"


main()
