"""Values that are stored as JSON. Released databases hold them, so a new field needs a default."""

from typing import Literal

from pydantic import BaseModel

from core.prompt import Frozen, Task
from core.scores import Metric
from core.search.audit import Doubt
from core.search.card import CardRow
from core.search.plan import Plan, Preset, Review

State = Literal["searching", "waiting", "finished", "cancelled"]
AskKind = Literal[
    "guidance", "lock", "edit", "try", "audit", "relabel", "budget", "new model", "apply", "retest", "other model"
]


class Order(BaseModel):
    """What a person asks for, before it is checked. None leaves the choice to the default."""

    seed: str = ""
    earlier_run: str | None = None
    inputs: list[str] = []
    label: str | None = None
    meanings: dict[str, str] = {}
    model: str | None = None
    max_usd: float | None = None
    max_calls: int | None = None
    metric: Metric | None = None
    review: Review | None = None
    preset: Preset | None = None
    without: list[str] = []
    random_seed: int = 0
    reviewers: list[str] = []


class Form(BaseModel):
    """An order that is being filled in, in Slack."""

    id: str
    channel: str
    user: str
    order: Order = Order()
    file: str | None = None
    file_name: str = ""
    columns: tuple[str | int, ...] = ()  # The file's, once it has been read.
    seed_file: str | None = None
    drafted: bool = False


class Setup(Frozen):
    """What is fixed when a run starts."""

    file_name: str
    columns: tuple[str | int, ...]
    label_column: str | int
    task: Task
    plan: Plan
    task_model: str
    priced: bool
    reviewers: tuple[str, ...] = ()


class Progress(Frozen):
    round: int = 1
    last_round: int
    testing: bool = False
    prompts: int = 0
    seed_score: float | None = None
    score: float | None = None  # The champion's, on the validation rows.


class Details(Frozen):
    """What an ask says. Each kind uses the fields that it needs."""

    text: str = ""
    node: int = 0
    inputs: tuple[str, ...] = ()
    labels: dict[int, str | None] = {}  # Corrections by row number; None removes the row.
    max_usd: float | None = None


class Outcome(Frozen):
    text: str
    rows: list[CardRow] = []
    figures: list[tuple[str, str, str]] = []
    doubts: list[Doubt] = []
    file_name: str = ""
