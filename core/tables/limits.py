"""How large a table may be."""

from core.errors import InputError

MAX_BYTES = 50 * 2**20
MAX_ROWS = 500_000
MAX_LABELS = 500
MAX_INPUT = 32_000  # Characters in one row's input.
MAX_COLUMNS = 2_000
MAX_CELLS = 10_000_000  # Empty cells take memory but hardly any bytes, so MAX_BYTES does not bound them.

SIZE_LIMIT = f"{MAX_BYTES // 2**20} MB"
SEND_LESS = "Send a sample of the rows: a few thousand are enough."


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"The file is too large: {size / 2**20:,.1f} MB, where the limit is {SIZE_LIMIT}. {SEND_LESS}")


def check_rows(rows: int) -> None:
    if rows > MAX_ROWS:
        raise too_many_rows()


def too_many_rows() -> InputError:
    return InputError(f"The file has more than {MAX_ROWS:,} rows, which is the limit. {SEND_LESS}")


def check_area(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise InputError(
            f"The table spans {rows:,} rows by {columns:,} columns, and the limits are {MAX_COLUMNS:,} columns and "
            f"{MAX_CELLS:,} cells. Delete the columns that are not needed, and any stray cells outside the table."
        )
