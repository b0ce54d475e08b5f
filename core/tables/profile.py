"""What a sample of a column's values looks like."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property

from core.tables.labels import STRUCTURE, label_key
from core.tables.names import Hint, hint_of
from core.tables.records import Column

NUMBER = re.compile(r"[-+]?[$€£]?\d[\d.,]*(?:[eE][-+]?\d+)?%?")
DATE = re.compile(
    r"(?:\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|\d\d?:\d\d)[\d\s:.,+TZ-]*(?:[AP]M|UTC|GMT)?"
    r"|(?:\w{3},? )?(?:\d\d?[ -][A-Za-z]{3,9}|[A-Za-z]{3,9} \d\d?)[ ,-]+\d\d[\d\s:+-]*(?:[A-Z]{2,4}[\d ]*)?"
)
CODE = re.compile(r"(?=.*[\d@/])[!-~]+")  # An id, an address or a path.
UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")  # Thai to Chinese.


def is_figure(value: str) -> bool:
    return bool(NUMBER.fullmatch(value) or DATE.fullmatch(value))


def count_words(value: str) -> float:
    return len(value.split()) + len(UNSPACED.findall(value)) / 2


class Profile:
    def __init__(self, position: int, column: Column, rows: Sequence[Sequence[str]]) -> None:
        self.position = position
        self.column = column
        self.hint = hint_of(column) if isinstance(column, str) else Hint.NONE
        self.cells = [row[position].strip()[:300] if position < len(row) else "" for row in rows]
        self.values = [cell for cell in self.cells if cell]
        self.fill = len(self.values) / max(len(rows), 1)

    @cached_property
    def keys(self) -> list[str]:
        return [label_key(cell) for cell in self.cells]

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(filter(None, self.keys))

    @property
    def variety(self) -> float:
        """Near 1 where every value is different, and near 0 where a few recur."""
        return len(self.counts) / max(len(self.values), 1)

    @cached_property
    def words(self) -> float:
        return self._mean(count_words)

    @cached_property
    def length(self) -> float:
        return self._mean(len)

    @cached_property
    def is_numeric(self) -> bool:
        return self._mostly(NUMBER)

    @cached_property
    def is_date(self) -> bool:
        return self._mostly(DATE)

    @cached_property
    def is_id(self) -> bool:
        return self.variety > 0.2 and self._mostly(CODE)

    @cached_property
    def is_nested(self) -> bool:
        return self._mostly(STRUCTURE)

    @property
    def is_wording(self) -> bool:
        return bool(self.values) and not (self.is_numeric or self.is_date or self.is_id or self.is_nested)

    @property
    def is_text(self) -> bool:
        """Wording that is more than a few recurring terms."""
        return self.is_wording and (self.variety > 0.15 or (self.words >= 4 and len(self.counts) > 1))

    def repeats(self, other: Profile) -> bool:
        """Whether the two columns say the same thing, give or take a few slips."""
        pairs = Counter(pair for pair in zip(self.keys, other.keys, strict=True) if all(pair))
        ours, theirs = set(), set()
        matched = 0
        for (our, their), count in pairs.most_common():
            if our not in ours and their not in theirs:
                ours.add(our)
                theirs.add(their)
                matched += count
        return len(ours) < matched >= 0.95 * pairs.total()

    def _mean(self, measure: Callable[[str], float]) -> float:
        values = self.values[:: len(self.values) // 200 + 1]
        return sum(map(measure, values)) / max(len(values), 1)

    def _mostly(self, pattern: re.Pattern[str]) -> bool:
        return self._mean(lambda value: bool(pattern.fullmatch(value))) >= 0.8
