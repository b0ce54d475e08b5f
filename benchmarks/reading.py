"""Time and peak memory from a file to its preview or its refusal. Run with `python -m benchmarks.reading`.

Each file is read in a fresh process that has started as the app does, under a 1 GB cap on memory (Linux). "Stall" is
the longest that another thread, such as the one that answers Slack, had to wait meanwhile.
"""

import csv
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from bot.cli import collect_less_often
from bot.runs import intake, wording
from bot.runs.jury import Jury, new_id
from bot.settings import load_settings
from core.errors import InputError
from core.tables import MAX_BYTES, MAX_ROWS, check_size
from storage.values import Order

WORDS = ["my", "card", "parcel", "was", "never", "charged", "twice,", "please", "refund", "the", "café", "order"]
HEADER = ("id", "text", "label")


def rows(count: int, labels: int) -> Iterator[tuple[int, str, str]]:
    draw = random.Random(0)
    for number in range(count):
        yield number, f"{' '.join(draw.choices(WORDS, k=7))} {number}", f"topic_{draw.randrange(labels)}"


def save_csv(path: Path, count: int, labels: int = 8) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([HEADER, *rows(count, labels)])


def save_jsonl(path: Path, count: int) -> None:
    lines = (json.dumps(dict(zip(HEADER, row, strict=True)), ensure_ascii=False) for row in rows(count, 8))
    path.write_text("\n".join(lines))


def save_xlsx(path: Path, count: int) -> None:
    import openpyxl  # type: ignore[import-untyped]  # Here, so that it adds nothing to the measured processes.

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in [HEADER, *rows(count, 8)]:
        sheet.append(row)
    book.save(path)


def save_bomb(path: Path) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive, archive.open("xl/workbook.xml", "w") as member:
        for _ in range(1500):
            member.write(bytes(2**20))


CASES: dict[str, Callable[[Path], object]] = {
    **{f"CSV, {count:,} rows": partial(save_csv, count=count) for count in (10_000, 100_000, MAX_ROWS)},
    **{f"JSONL, {count:,} rows": partial(save_jsonl, count=count) for count in (10_000, 100_000, MAX_ROWS)},
    **{f"xlsx, {count:,} rows": partial(save_xlsx, count=count) for count in (10_000, 100_000)},
    "CSV, 100,000 rows, 500 labels": partial(save_csv, count=100_000, labels=500),
    "over 50 MB": lambda path: path.write_bytes(bytes(MAX_BYTES + 1)),
    "1.5 GB once unpacked": save_bomb,
    "13 million rows": lambda path: path.write_bytes(b"a,b\n" * (MAX_BYTES // 4)),
    "5,000 labels": partial(save_csv, count=MAX_ROWS, labels=5000),
}


def preview(jury: Jury, path: Path) -> str:
    try:
        check_size(path.stat().st_size)
        order = Order(seed="Which topic is this about?")
        proposal = intake.propose(jury, new_id(), "workspace", order, path.name, path.read_bytes())
        return dict(wording.proposal_facts(proposal))["Rows"]
    except InputError:
        return "refused"


def measure(path: Path) -> str:
    collect_less_often()
    resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
    database = f"sqlite:///{path.parent / new_id()}.db"
    jury = Jury(load_settings(_env_file=None, database_url=database, openai_api_key="never used"))
    start = tick = time.perf_counter()
    cpu, stall = time.process_time(), 0.0
    with ThreadPoolExecutor() as pool:
        outcome = pool.submit(preview, jury, path)
        while not outcome.done():
            time.sleep(0.01)
            stall, tick = max(stall, time.perf_counter() - tick - 0.01), time.perf_counter()
    # Unlike `getrusage`, this does not inherit the parent's peak.
    peak = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
    return f"{tick - start:.2f} | {time.process_time() - cpu:.2f} | {peak:.0f} | {stall:.2f} | {outcome.result()}"


def main() -> None:
    print("| file | MB | seconds | CPU seconds | peak MB | stall, seconds | outcome |\n" + "|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table")
        for name, save in CASES.items():
            save(path)
            figures = subprocess.check_output([sys.executable, "-m", "benchmarks.reading", path], text=True).strip()
            print(f"| {name} | {path.stat().st_size / 2**20:.1f} | {figures} |", flush=True)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        print(measure(Path(sys.argv[1])))
    else:
        main()
