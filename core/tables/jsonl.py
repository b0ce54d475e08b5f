"""JSON objects, one on each line or all in one array."""

import json
import re
from collections.abc import Iterator
from typing import Any

from core.errors import InputError
from core.tables.limits import MAX_ROWS, check_area, too_many_rows
from core.tables.records import Record, Source, is_blank, lines_of

ARRAY = re.compile(r"\s*\[")
GAP = re.compile(r"[\s,]*")
UNSTORABLE = re.compile("[\0\ud800-\udfff]")  # Escapes can spell a NUL, or half of an emoji.
DECODER = json.JSONDecoder(strict=False)


def open_json(text: str) -> Source:
    keys: dict[str, None] = {}

    def rows(number: int, item: dict[str, Any]) -> list[list[str]]:
        if item.keys() == keys.keys() and dict not in map(type, item.values()):  # Nearly every line, so it is quick.
            return [[_cell(item[key]) for key in keys]]
        flats = [dict(_flatten(fields)) for fields in _annotations(item)]
        keys.update((key, None) for flat in flats for key in flat)
        check_area(number, len(keys))
        return [[flat.get(key, "") for key in keys] for flat in flats]

    def decode() -> Iterator[Record]:
        for number, value in _items(text) if ARRAY.match(text) else _lines(text):
            if not isinstance(value, dict):
                yield Record(number, [_cell(value)], "not a valid JSON object")
                continue
            for cells in rows(number, value):
                yield Record(number, cells, "an empty JSON object" if is_blank(cells) else "")

    decoded: list[Record] = []

    def records() -> Iterator[Record]:
        """Decoding is the slow part, so a whole pass is kept. Its early rows lack the keys that came later."""
        for record in decoded:
            record.cells.extend([""] * (len(keys) - len(record.cells)) * (not record.fault))
            yield record
        if not decoded:
            seen = []
            for record in decode():
                seen.append(record)
                yield record
            decoded.extend(seen)

    return Source(records, keys)


def _lines(text: str) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(lines_of(text.encode(errors="replace")), 1):
        if number > 4 * MAX_ROWS:
            raise too_many_rows()
        if line := line.strip():
            try:
                yield number, DECODER.decode(line.removesuffix(","))
            except ValueError, RecursionError:
                yield number, line


def _items(text: str) -> Iterator[tuple[int, Any]]:
    """Decodes one item at a time, so that a huge array is refused before it fills memory."""
    at, number = text.index("[") + 1, 1
    while (gap := GAP.match(text, at)) and not text.startswith("]", gap.end()):
        try:
            value, at = DECODER.raw_decode(text, gap.end())
        except (ValueError, RecursionError) as error:
            raise InputError(f"Item {number:,} of the JSON array is not valid. Export the file again.") from error
        yield number, value
        number += 1
    if text[at:].strip(", \t\r\n") != "]":
        raise InputError("The file goes on after its JSON array. Write one JSON object on each line.")


def _annotations(task: dict[str, Any]) -> list[dict[str, Any]]:
    """Label Studio nests every annotator's answers in the task. Each annotator becomes one row."""
    match task:
        case {"data": dict(data), "annotations": list(annotations)}:
            return [data | _answers(annotation) for annotation in annotations] or [data]
    return [task]


def _answers(annotation: Any) -> dict[str, Any]:
    answers: dict[str, list[Any]] = {}
    results = annotation.get("result") if isinstance(annotation, dict) else None
    for result in results if isinstance(results, list) else []:
        match result:
            case {"from_name": str(name), "value": {"choices": list(choices)}}:
                answers.setdefault(name, []).extend(choices)
            case {"from_name": str(name), "value": {"rating": answer} | answer}:
                answers.setdefault(name, []).append(answer)
    return answers


def _flatten(fields: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in fields.items():
        if isinstance(value, dict) and "choices" not in value and prefix.count(".") < 4:
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield _cell(prefix + key), _cell(value)


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return value if value.isprintable() else UNSTORABLE.sub("", value)
    if type(value) in (int, float):
        return str(value)
    match value:
        case None | []:
            return ""
        case [str() | int() | float() as only]:
            return _cell(only)
    return _cell(json.dumps(value, ensure_ascii=False))
