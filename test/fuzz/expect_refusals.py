"""Usage: expect_refusals.py SOURCE COMPILER...; fails if a function compiles."""

import pathlib
import sys

from compiler import count_refusals

counts = count_refusals(pathlib.Path(sys.argv[1]), sys.argv[2:])
print(f"{counts['refused']} refused")
sys.exit(counts["failures"] > 0 or counts["refused"] == 0)
