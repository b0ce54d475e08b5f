"""Excel workbooks."""

import io
import re
import zipfile
import zlib
from collections.abc import Collection, Iterator
from functools import partial
from itertools import islice

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, PasswordError, SheetVisibleEnum

from core.errors import InputError
from core.tables.limits import MAX_BYTES, SEND_LESS, SIZE_LIMIT, check_area
from core.tables.names import name_key
from core.tables.records import Record, Source, is_blank

ZIP = b"PK\x03\x04"
OLE = b"\xd0\xcf\x11\xe0"  # An .xls file, or any workbook with a password.
ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
FILLED_CELL = re.compile(rb"""r=["']([A-Z]{1,3})(\d{1,9})["'][^>/]*>""")

LOCKED = "The workbook has a password. Save a copy without one, or export the sheet as CSV."
UNREADABLE = "The file is damaged, or is not an Excel workbook. Save the table again as CSV or xlsx."


def open_workbook(raw: bytes, wanted: Collection[str]) -> Source:
    if raw.startswith(OLE) and ENCRYPTED in raw:
        raise InputError(LOCKED)
    try:
        if raw.startswith(ZIP):
            _check_archive(raw)
        book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        load = partial(book.get_sheet_by_name, load_merged_cells=False)
        ranks = {name: _rank(sheet := load(name), wanted) for name in names}
        best = max(ranks, key=ranks.__getitem__)
        if best != names[-1]:
            sheet = load(best)
    except PasswordError as error:
        raise InputError(LOCKED) from error
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
        raise InputError(UNREADABLE) from error
    others = ", ".join(f"“{name}”" for name, (_, height) in ranks.items() if height and name != best)
    note = f"Read the sheet “{best}”, and not {others}. To use another sheet, save it as a file of its own."
    return Source(lambda: _records(sheet), note=note if others else "")


def _check_archive(raw: bytes) -> None:
    """Calamine aborts the process when memory runs out, so it sees only what is known to fit."""
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        if not any(name.lower().endswith("workbook.xml") for name in archive.namelist()):
            raise InputError("The file is an archive or a document, not a table. Send the table itself as CSV or xlsx.")
        room = MAX_BYTES
        for member in archive.infolist():
            member.file_size = MAX_BYTES + 1  # Count what really unpacks, not what the archive declares.
            with archive.open(member) as stream:
                content = stream.read(room + 1)
            room -= len(content)
            if room < 0:
                raise InputError(
                    f"The workbook is too large: over the limit of {SIZE_LIMIT} once unpacked. {SEND_LESS}"
                )
        for member in archive.infolist():
            if "worksheets/" in member.filename:
                check_area(*_extent(archive.read(member)))


def _extent(xml: bytes) -> tuple[int, int]:
    """Calamine allocates the whole rectangle, so one cell in a far corner can cost gigabytes."""
    rows, letters = 0, {b"A"}
    for cell in FILLED_CELL.finditer(xml):
        letters.add(cell[1])
        rows = max(rows, int(cell[2]))
    return rows, max(sum((code - 64) * 26**at for at, code in enumerate(reversed(name))) for name in letters)


def _rank(sheet: CalamineSheet, wanted: Collection[str]) -> tuple[bool, int]:
    """The longest sheet wins, but a wanted header counts for more on a sheet too long to be a legend."""
    top = (cell for record in islice(_records(sheet), 10) for cell in record.cells)
    return sheet.height > 20 and any(name_key(cell) in wanted for cell in top), sheet.height


def _records(sheet: CalamineSheet) -> Iterator[Record]:
    try:
        for number, values in enumerate(sheet.iter_rows() if sheet.height else [], 1):
            cells = [value if isinstance(value, str) else _cell(value) for value in values]
            if not is_blank(cells):
                yield Record(number, cells)
    except (OverflowError, ValueError) as error:
        raise InputError("A date or time in the workbook is out of range. Export the sheet as CSV.") from error


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"  # As Excel shows it: 1, not 1.0.
    return str(value).upper() if isinstance(value, bool) else str(value)
