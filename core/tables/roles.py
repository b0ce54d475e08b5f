"""Guesses which column is the label and which are the inputs."""

from collections.abc import Sequence

from core.errors import InputError
from core.tables.columns import listing, named, unclear
from core.tables.names import Hint, name_key
from core.tables.profile import Profile

LABEL_RANK = {Hint.LABEL: 4, Hint.CATEGORY: 3, Hint.RATING: 1, Hint.NONE: 1, Hint.ASIDE: 0, Hint.INPUT: 0}
NAMED_LABEL = (Hint.LABEL, Hint.CATEGORY)


def guess_label(profiles: Sequence[Profile], inputs: Sequence[Profile], placeholders: Sequence[str]) -> Profile:
    free = [p for p in profiles if p not in inputs]
    mentioned = [named(free, name) for name in placeholders]
    wording = [p for p in free if p.is_text and p.hint not in NAMED_LABEL]
    text = None if inputs else max(wording, key=lambda p: len(p.counts) ** 2 * p.length, default=None)

    def rank(p: Profile) -> tuple[int, ...]:
        """The name counts most. A column named as the label wins even with one value, and is then refused."""
        by_name = 0 if p in mentioned and p.hint is not Hint.LABEL else LABEL_RANK.get(p.hint, -1)
        is_scale = p.is_numeric and len(p.counts) > 2
        return by_name, len(p.counts) > 1, not p.is_nested, p.fill > 0.5, p.variety <= 0.7, not is_scale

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
    if p.is_nested:
        return p.hint is not Hint.INPUT  # So that spans and lists of labels are refused as what they are.
    if p.hint is Hint.CATEGORY:
        return p.variety <= 0.7 or p.words < 4
    if p.is_numeric and width > 2 and len(p.counts) > 100:
        return False
    if p.variety <= 0.7:
        return p.words < 12
    # In a small file most labels may occur only once.
    return p.words < 3 and ((width == 2 and p.is_wording) or (len(p.values) < 100 and p.variety < 1))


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
    emptied = [p for p in profiles if p.hint is Hint.INPUT and not p.values]
    if len(texts + emptied) > 1 and all(p.hint is not Hint.INPUT and p.words < 3 for p in texts):
        raise unclear("input", emptied + texts, profiles)
    return texts


def _texts(free: Sequence[Profile], label: Profile | None) -> list[Profile]:
    """The columns of running text, in the file's order."""
    fair = [p for p in free if not (label and p.repeats(label))]
    wording = [p for p in fair if p.is_text and (p.hint not in (Hint.BOOKKEEPING, Hint.LABEL) or p.words >= 6)]
    main = [p for p in wording if p.hint is Hint.INPUT or (p.hint is not Hint.ASIDE and p.fill > 0.5)]
    asides = [p for p in wording if p.hint is Hint.ASIDE and p.fill > 0.5]
    if all(p.hint is not Hint.INPUT and p.words < 3 for p in main):
        main += sorted(asides, key=lambda p: -p.length)[:1]
    if not main:
        addresses = [p for p in fair if name_key(str(p.column)) in ("url", "domain", "email")]
        return ([p for p in free if p.hint is Hint.INPUT] or wording or addresses)[:1]
    longest = max(main, key=lambda p: p.length)
    if by_name := [p for p in main if p.hint is Hint.INPUT]:
        reach = max(p.length for p in by_name)
        return [p for p in main if p in by_name or (p.words >= 4 and p.length > reach * 0.7)]
    if longest.words >= 3:
        return [p for p in main if p is longest or p.words >= 4]
    return [p for p in main if p.length * 2 > longest.length and p.variety * 2 > max(q.variety for q in main)]
