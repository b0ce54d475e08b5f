"""Chooses the label and input columns."""

from collections.abc import Iterable, Sequence

from core.errors import InputError
from core.tables.names import Hint, name_key
from core.tables.profile import Profile
from core.tables.records import Column

LABEL_RANK = {Hint.LABEL: 4, Hint.CATEGORY: 3, Hint.RATING: 1, Hint.NONE: 1, Hint.ASIDE: 0, Hint.INPUT: 0}
NAMED_LABEL = (Hint.LABEL, Hint.CATEGORY)


class ColumnsUnclear(InputError):
    """Two readings are equally likely, so the person must choose from `columns`, which are all of the file's."""

    def __init__(self, message: str, columns: tuple[Column, ...] = ()) -> None:
        super().__init__(message)
        self.columns = columns


def describe(column: Column) -> str:
    return f"“{column[:60]}”" if isinstance(column, str) else f"column {column}"


def listing(profiles: Sequence[Profile]) -> str:
    return ", ".join(describe(p.column) for p in profiles[:20]) + (" and more" if len(profiles) > 20 else "")


def unclear(role: str, candidates: Sequence[Profile], profiles: Sequence[Profile]) -> ColumnsUnclear:
    message = f"More than one column could be the {role}: {listing(candidates)}. Choose the {role} column."
    return ColumnsUnclear(message, tuple(p.column for p in profiles))


def named(profiles: Sequence[Profile], name: str) -> Profile | None:
    matches = [p for p in profiles if isinstance(p.column, str) and name_key(p.column) == name_key(name)]
    return min(matches, key=lambda p: p.column != name.strip(), default=None)


def chosen(profiles: Sequence[Profile], names: Iterable[str]) -> list[Profile]:
    """The columns that the person asked for, by header or by position."""
    positions = {str(p.position): p for p in profiles}
    found = []
    for name in names:
        if not (profile := named(profiles, name) or positions.get(name.strip())):
            raise InputError(f"The file has no column “{name}”. Choose from {listing(profiles)}.")
        found.append(profile)
    return list(dict.fromkeys(found))


def guess_label(profiles: Sequence[Profile], inputs: Sequence[Profile], placeholders: Sequence[str]) -> Profile:
    free = [p for p in profiles if p not in inputs]
    mentioned = [named(free, name) for name in placeholders]
    wording = [p for p in free if p.is_wording and p.hint not in NAMED_LABEL]
    text = None if inputs else max(wording, key=lambda p: (len(p.counts), p.length), default=None)

    def rank(p: Profile) -> tuple[bool, int, bool, bool, bool]:
        by_name = 0 if p in mentioned and p.hint is not Hint.LABEL else LABEL_RANK.get(p.hint, -1)
        usable = len(p.counts) > 1 or p.hint is Hint.LABEL or (p.hint is Hint.CATEGORY and p.fill > 0.5)
        return usable or by_name == 1, by_name, len(p.counts) > 1, p.fill > 0.5, not p.is_numeric or len(p.counts) == 2

    candidates = [p for p in free if p is not text and _could_be_label(p, len(profiles))]
    if not candidates:
        raise InputError(
            f"No column looks like labels: the file has {listing(profiles)}. "
            "Add a column with each row's label, or choose the label column."
        )
    best = max(map(rank, candidates))
    first, *rivals = tied = [p for p in candidates if rank(p) == best]
    if len(first.counts) > 1 and not all(first.repeats(rival) for rival in rivals):
        raise unclear("label", tied, profiles)
    # Of a code and its name, the name tells the model more.
    twins = [
        p for p in candidates if p in tied or (p.hint in NAMED_LABEL and p.fill >= first.fill and p.repeats(first))
    ]
    return min(twins, key=lambda p: (p.is_numeric, p not in tied))


def _could_be_label(p: Profile, width: int) -> bool:
    if p.hint is Hint.LABEL:
        return True
    if not p.values or p.is_date:
        return False
    if p.hint is Hint.BOOKKEEPING:
        return p.variety <= 0.5 and (width == 2 or any(word in name_key(str(p.column)) for word in ("label", "class")))
    if p.hint is Hint.CATEGORY:
        return p.variety <= 0.7 or p.words < 4 or p.values[0].startswith(("[", "{"))
    if p.is_numeric and width > 2 and len(p.counts) > 100:
        return False
    return p.words < 12 and (p.variety <= 0.7 or (width == 2 and p.is_wording and p.words < 3))


def guess_inputs(profiles: Sequence[Profile], label: Profile | None, placeholders: Sequence[str] = ()) -> list[Profile]:
    free = [p for p in profiles if p is not label and p.values]
    matched = list(dict.fromkeys(p for name in placeholders if (p := named(free, name))))
    if len(matched) == 1 and matched[0].is_id and matched[0].hint is not Hint.NONE and any(p.words > 3 for p in free):
        matched = []  # `{ticket}` means the ticket's text, even where a column of that name holds its number.
    missing = len(set(map(name_key, placeholders))) - len(matched)
    if matched and not missing:
        return matched
    texts = _texts([p for p in free if p not in matched], label)
    if matched:
        return matched + texts[:missing]
    if not texts:
        raise InputError(
            f"No column holds text to label: the file has {listing(profiles)}. Add one, or choose the input column."
        )
    if len(texts) > 1 and all(p.hint is not Hint.INPUT and p.words < 3 for p in texts):
        raise unclear("input", texts, profiles)
    return texts


def _texts(free: Sequence[Profile], label: Profile | None) -> list[Profile]:
    """The columns of running text, in the file's order."""
    fair = [p for p in free if not (label and p.repeats(label))]
    wording = [p for p in fair if p.is_wording and (p.variety > 0.15 or (p.words >= 4 and len(p.counts) > 1))]
    wording = [p for p in wording if p.hint not in (Hint.BOOKKEEPING, Hint.LABEL) or p.words >= 6]
    main = [p for p in wording if p.hint is Hint.INPUT or (p.hint is not Hint.ASIDE and p.fill > 0.5)]
    asides = [p for p in wording if p.hint is Hint.ASIDE and p.fill > 0.5]
    if all(p.hint is not Hint.INPUT and p.words < 3 for p in main):
        main += sorted(asides, key=lambda p: -p.length)[:1]
    if not main:
        last_resort = [p for p in fair if p.hint is Hint.NONE and p.variety > 0.15 and not (p.is_numeric or p.is_date)]
        last_resort = [p for p in last_resort if not p.is_id or p.column != 0 or len(free) == 1]
        return [p for p in free if p.hint is Hint.INPUT][:1] or wording[:1] or last_resort
    longest = max(main, key=lambda p: p.length)
    if by_name := [p for p in main if p.hint is Hint.INPUT]:
        reach = max(p.length for p in by_name)
        return [p for p in main if p in by_name or (p.words >= 4 and p.length > reach * 0.7)]
    if longest.words >= 3:
        return [p for p in main if p is longest or p.words >= 4]
    return [p for p in main if p.length * 2 > longest.length and p.variety * 2 > max(q.variety for q in main)]
