"""Which cells are one label, and which are no label at all."""

import re
import unicodedata
from collections import Counter
from collections.abc import Container

WHOLE_NUMBER = re.compile(r"(-?\d+)(?:\.0+|,00?)")
ONE_ITEM = re.compile(r"""(?:\{"choices": ?)?\[\s*(?:"([^"]*)"|'([^']*)'|(-?[\d.]+)|)\s*\]\}?""")
STRUCTURE = re.compile(r"""\[\s*(?:[\[{("']|-?\d+\s*,).*|\{\s*["'].*""", re.DOTALL)
SPAN = re.compile(r"""[\[(]\s*\d+,\s*\d+,\s*["']|["']start(?:_?offset)?["']""", re.IGNORECASE)
JOINER = re.compile(r"[#|;,]")
NEVER_LABELS = {"NULL", "\\N", "#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#ERROR!"}
MAYBE_MISSING = {"na", "n/a", "nan", "null", "none"}

SPANS = "spans of text are marked, not the whole row"
SEVERAL = "more than one label"


def spelling(cell: str) -> str:
    """The label as it is shown, or nothing if the cell stands for a missing value."""
    label = " ".join(unicodedata.normalize("NFC", cell).split()).strip("\u200b\u200e\u200f\ufeff")
    if item := ONE_ITEM.fullmatch(label):
        label = (item[1] or item[2] or item[3] or "").strip()
    if number := WHOLE_NUMBER.fullmatch(label):
        return number[1]
    return "" if label in NEVER_LABELS else label


def label_key(cell: str) -> str:
    # Going through capitals makes Turkish dotted and dotless i agree with their own capitals.
    key = unicodedata.normalize("NFKC", spelling(cell)).upper().casefold().replace("i\u0307", "i")
    return key.strip('"').removesuffix(".") or key


def not_one_label(label: str, known: Container[str]) -> str:
    """The reason why a cell is not a single label, if there is one."""
    if STRUCTURE.fullmatch(label):
        return SPANS if SPAN.search(label) else SEVERAL
    parts = JOINER.split(label)
    return SEVERAL if len(parts) > 1 and all(label_key(part) in known for part in parts) else ""


def missing_markers(counts: Counter[str]) -> set[str]:
    """`NA` and its like are labels, unless they stand among numbers or are far rarer than every real label."""
    real = {key: count for key, count in counts.items() if key not in MAYBE_MISSING}
    if len(real) < 2:
        return set()
    numeric = all(key.lstrip("-").isdigit() for key in real)
    rarest = min(real.values())
    return {key for key in counts.keys() - real.keys() if counts[key] * 5 < rarest or (numeric and key != "none")}
