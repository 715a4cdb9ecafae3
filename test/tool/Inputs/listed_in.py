"""Fails unless the assembly file named has what `explain --json` listed, in order."""

import json
import pathlib
import sys

assembly = pathlib.Path(sys.argv[1]).read_text()
functions = json.load(sys.stdin)["functions"]
listings = [listing for function in functions for listing in function["listings"]]
assert listings
for listing in listings:
    code = assembly.split(f"\n{listing['host']}:")[1].split(".Lfunc_end")[0]
    lines = (line.split("#")[0].split() for line in code.splitlines())
    for entry in listing["assembly"]:
        assert entry["label"] or entry["text"].split() in lines, entry["text"]
