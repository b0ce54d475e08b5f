"""Tells a header from the titles above it and the rows below it."""

from collections.abc import Collection

from core.tables.labels import label_key
from core.tables.names import is_stock_name, name_key
from core.tables.profile import Profile, count_words, is_figure
from core.tables.records import Record

NO_HEADER = Record(0, [])
SURE = 4  # The evidence of two known names.


def find_header(top: list[Record], sample: list[Record], width: int, wanted: Collection[str]) -> Record:
    """Of the rows before the first plain data row, the one that looks most like names, if any does."""
    if width == 1 and all(len(record.cells) == 1 for record in top):
        # With no second column to compare, only a known name is a header. Any other guess could lose a row.
        return top[0] if _is_name(top[0].cells[0], wanted) else NO_HEADER
    best, best_score = NO_HEADER, 0.99
    numbers = {record.number for record in top}
    for record in top:
        cells = [cell.strip() for cell in record.cells]
        if sum(map(bool, cells)) < 2 and not any(_is_name(cell, wanted) for cell in cells):
            continue
        if cells in (_numbering(len(cells)), ["", *_numbering(len(cells) - 1)]) and record is top[0]:
            return record  # As pandas names columns that have no names.
        below = [row.cells for row in sample if row.number > record.number and row.cells != record.cells]
        profiles = [Profile(at, at, below) for at in range(len(cells))]
        pairs = [(cell, profile) for cell, profile in zip(cells, profiles, strict=True) if cell]
        score = sum(_evidence(cell, profile, wanted) for cell, profile in pairs)
        # A blank row often parts a title from the table, so the row after it needs less evidence.
        after_gap = record.number - 1 not in numbers and score >= 1 and best_score < SURE
        if score > best_score or after_gap:
            best, best_score = record, score
        if score < 1 and len(pairs) * 2 > width and any(_recurs(cell, profile) for cell, profile in pairs):
            break
    return best


def _numbering(count: int) -> list[str]:
    return [str(at) for at in range(count)]


def _is_name(cell: str, wanted: Collection[str]) -> bool:
    return not cell.isdigit() and (name_key(cell) in wanted or is_stock_name(cell))


def _recurs(cell: str, below: Profile) -> bool:
    return label_key(cell[:300]) in below.counts


def _evidence(cell: str, below: Profile, wanted: Collection[str]) -> float:
    """Positive if the cell looks like a name for the values below it, and negative if like one more of them."""
    if is_figure(cell[:300]) or _recurs(cell, below):
        return -1
    if _is_name(cell, wanted):
        return 2
    if not below.values:
        return 0
    if not below.is_wording:
        return -1 if below.is_id and not cell.replace("_", "").replace(" ", "").isalpha() else 1
    words = count_words(cell)
    like_a_text = below.is_text and (len(cell) * 2 > below.length or cell[-1] in ".?!。？！")
    if len(cell) > 60 or words > 4 or (words > 1 and like_a_text):
        return -0.5
    if words < 2 and len(cell) * 6 < below.length and all(len(value) > len(cell) for value in below.values):
        return 1
    unseen = sum(count == 1 for count in below.counts.values()) / len(below.values)
    if unseen < 0.1:  # A new value would be a surprise in this column.
        return 1
    return 0.5 if len(cell) * 2 < below.length or unseen < 0.5 else 0
