"""Prints tables that read well in a terminal and as Markdown."""


def print_table(heading: list[str], rows: list[list[str]]) -> None:
    """The first column is aligned left, and the others right."""
    widths = [max(map(len, column)) for column in zip(heading, *rows)]
    rule = ["-" * widths[0]] + ["-" * (width - 1) + ":" for width in widths[1:]]
    for first, *others in [heading, rule, *rows]:
        cells = [first.ljust(widths[0]), *map(str.rjust, others, widths[1:])]
        print("|", " | ".join(cells), "|")
    print(flush=True)
