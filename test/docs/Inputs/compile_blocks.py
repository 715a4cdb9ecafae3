"""Compiles each fenced `cpp` or `c` block of some Markdown files on its own.

A block with `// error: TEXT` comments must instead be refused, with each TEXT.
"""

import argparse
import pathlib
import re
import subprocess
import sys
import textwrap

BLOCK = re.compile(r"^ *```(cpp|c\+\+|c) *\n(.*?)^ *```", re.MULTILINE | re.DOTALL)


def fault(compiler, language, code):
    """Returns what is wrong with a block, or None."""
    dialect = ["-xc"] if language == "c" else ["-xc++", "-std=c++20"]
    result = subprocess.run(
        [*compiler, *dialect, "-S", "-o", "/dev/null", "-"],
        input=code,
        capture_output=True,
        text=True,
    )
    expected = re.findall(r"// error: (.*\S)", code)
    if not expected:
        return result.stderr if result.returncode else None
    # Clang quotes the source, comment and all, so read only its own lines.
    errors = re.findall(r"^\S+ error: (.*)", result.stderr, re.MULTILINE)
    for text in expected:
        if not any(text in error for error in errors):
            return f"expected the error '{text}'\n{result.stderr}"
    return None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="+", type=pathlib.Path)
    parser.add_argument("--compiler", nargs=argparse.REMAINDER, required=True)
    arguments = parser.parse_args()

    blocks = faults = 0
    for page in arguments.pages:
        text = page.read_text(encoding="utf-8")
        for block in BLOCK.finditer(text):
            line = text.count("\n", 0, block.start(2)) + 1
            code = f'#line {line} "{page.name}"\n{textwrap.dedent(block[2])}'
            message = fault(arguments.compiler, block[1], code)
            blocks += 1
            if message is not None:
                faults += 1
                print(f"{page.name}:{line}: wrong block: {message}")
    print(f"{blocks} blocks, {faults} wrong")
    return 0 if blocks and not faults else 1


if __name__ == "__main__":
    sys.exit(main())
