from collections.abc import Iterable, Sequence


def table(heads: Sequence[str], rows: Iterable[Sequence[object]], decimals: int = 1) -> None:
    """Prints a Markdown table, ready for the docs."""
    for row in (heads, ["---"] * len(heads), *rows):
        print(
            "|",
            " | ".join(f"{cell:,.{decimals}f}" if isinstance(cell, float) else str(cell) for cell in row),
            "|",
        )
    print(flush=True)
