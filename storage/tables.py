"""The tables. They are the truth; Slack and the terminal only show them. Times are Unix seconds."""

import time
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import BigInteger, Dialect, Double, ForeignKey, ForeignKeyConstraint, String, Text, TypeDecorator
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

from core.rows import Row
from core.search.card import Card
from core.search.result import Result
from core.search.state import Search
from core.search.steering import Choice
from core.spend import Spend
from core.split import Part
from storage.values import AskKind, Details, Form, Outcome, Progress, Setup, State


class Json(TypeDecorator[Any]):
    """A typed value as JSON text, which also keeps the NUL characters that PostgreSQL's text refuses."""

    impl = Text
    cache_ok = True

    def __init__(self, shape: Any) -> None:
        super().__init__()
        self.shape = shape
        self._adapter: TypeAdapter[Any] = TypeAdapter(shape)

    def process_bind_param(self, value: Any, dialect: Dialect) -> str | None:
        return None if value is None else self._adapter.dump_json(value).decode()

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        return None if value is None else self._adapter.validate_json(value)


class Base(DeclarativeBase):
    type_annotation_map = {float: Double, str: Text}


def _of_run(**options: Any) -> Mapped[str]:
    return mapped_column(ForeignKey("runs.id", ondelete="CASCADE"), **options)


def _owned(**options: Any) -> Any:
    return relationship(lazy="selectin", cascade="all, delete-orphan", passive_deletes=True, **options)


class Run(Base):
    __tablename__ = "runs"

    id: Mapped[str] = mapped_column(primary_key=True)
    workspace: Mapped[str]
    channel: Mapped[str | None]  # None for a run in the terminal.
    owner: Mapped[str]
    created_at: Mapped[float] = mapped_column(default=time.time)
    changed_at: Mapped[float] = mapped_column(default=time.time)
    setup: Mapped[Setup] = mapped_column(Json(Setup))
    progress: Mapped[Progress] = mapped_column(Json(Progress))
    result: Mapped[Result | None] = mapped_column(Json(Result))
    tests: Mapped[int] = mapped_column(default=0)
    state: Mapped[State] = mapped_column(String(16), default="searching", index=True)
    finishing: Mapped[bool] = mapped_column(default=False)
    paused: Mapped[str | None] = mapped_column(Json(str))  # Why.
    resume_at: Mapped[float | None]
    job: Mapped[str]  # The id of the workflow that advances it next.
    version: Mapped[int] = mapped_column(default=1)
    shown_version: Mapped[int] = mapped_column(default=0)
    show_at: Mapped[float] = mapped_column(default=0)

    cards: Mapped[list[Poll]] = _owned(order_by="Poll.round")
    asks: Mapped[list[Ask]] = _owned(order_by="Ask.created_at")
    account: Mapped[Account] = relationship(
        primaryjoin="Run.id == foreign(Account.id)", lazy="joined", innerjoin=True, cascade="all"
    )

    @property
    def open_card(self) -> Poll | None:
        return next((poll for poll in self.cards if poll.closed_at is None), None)

    @property
    def is_over(self) -> bool:
        return self.state in ("finished", "cancelled")


class StoredSearch(Base):
    """The tree of nodes, apart from the run so that a click need not load it."""

    __tablename__ = "searches"

    run_id: Mapped[str] = _of_run(primary_key=True)
    search: Mapped[Search] = mapped_column(Json(Search))


class StoredRow(Base):
    __tablename__ = "rows"

    run_id: Mapped[str] = _of_run(primary_key=True)
    place: Mapped[int] = mapped_column(primary_key=True)
    digest: Mapped[str] = mapped_column(index=True)
    part: Mapped[Part] = mapped_column(String(16))
    row: Mapped[Row] = mapped_column(Json(Row))


class Poll(Base):
    """A card and the voting on it."""

    __tablename__ = "cards"

    run_id: Mapped[str] = _of_run(primary_key=True)
    round: Mapped[int] = mapped_column(primary_key=True)
    card: Mapped[Card] = mapped_column(Json(Card))
    promotes: Mapped[bool]
    created_at: Mapped[float] = mapped_column(default=time.time)
    remind_at: Mapped[float | None]
    reminded: Mapped[list[str] | None] = mapped_column(Json(list[str]))
    closes_at: Mapped[float | None]
    closed_at: Mapped[float | None] = mapped_column(index=True)
    choice: Mapped[Choice | None] = mapped_column(String(16))  # None on a closed card: the promotion rule decided.

    votes: Mapped[list[Vote]] = _owned(order_by="Vote.cast_at")


class Vote(Base):
    __tablename__ = "votes"
    __table_args__ = (ForeignKeyConstraint(["run_id", "round"], ["cards.run_id", "cards.round"], ondelete="CASCADE"),)

    run_id: Mapped[str] = mapped_column(primary_key=True)
    round: Mapped[int] = mapped_column(primary_key=True)
    voter: Mapped[str] = mapped_column(primary_key=True)
    choice: Mapped[Choice] = mapped_column(String(16))
    reason: Mapped[str] = mapped_column(Json(str), default="")
    cast_at: Mapped[float]


class Ask(Base):
    """Something that a person wants of a run besides a vote. It is due until it has an outcome."""

    __tablename__ = "asks"

    id: Mapped[str] = mapped_column(primary_key=True)
    run_id: Mapped[str] = _of_run(index=True)
    kind: Mapped[AskKind] = mapped_column(String(16))
    asker: Mapped[str]
    created_at: Mapped[float] = mapped_column(default=time.time)
    details: Mapped[Details] = mapped_column(Json(Details))
    outcome: Mapped[Outcome | None] = mapped_column(Json(Outcome))
    file: Mapped[bytes | None] = mapped_column(deferred=True)  # The person's until it is done, and then ours.


class Account(Base):
    """A cap and what is charged against it: for a run, a job on a finished run, a form, or a day."""

    __tablename__ = "accounts"

    id: Mapped[str] = mapped_column(primary_key=True)
    run_id: Mapped[str] = mapped_column(default="", index=True)
    holder: Mapped[str] = mapped_column(default="")  # Only the holder may spend.
    cap_calls: Mapped[int] = mapped_column(BigInteger, default=0)
    cap_tokens: Mapped[int] = mapped_column(BigInteger, default=0)
    cap_usd: Mapped[float] = mapped_column(default=0)
    task_calls: Mapped[int] = mapped_column(BigInteger, default=0)
    optimizer_calls: Mapped[int] = mapped_column(BigInteger, default=0)
    embedding_calls: Mapped[int] = mapped_column(BigInteger, default=0)
    tokens: Mapped[int] = mapped_column(BigInteger, default=0)
    usd: Mapped[float] = mapped_column(default=0)

    @property
    def spent(self) -> Spend:
        return Spend(self.task_calls + self.optimizer_calls, self.tokens, max(self.usd, 0.0))

    @property
    def cap(self) -> Spend:
        return Spend(self.cap_calls, self.cap_tokens, self.cap_usd)

    @cap.setter
    def cap(self, cap: Spend) -> None:
        self.cap_calls, self.cap_tokens, self.cap_usd = cap.calls, cap.tokens, cap.usd


class StoredReply(Base):
    __tablename__ = "replies"

    key: Mapped[str] = mapped_column(primary_key=True)
    run_id: Mapped[str] = mapped_column(index=True)
    reply: Mapped[str]


class Post(Base):
    """A message or file that Slack has, and a digest of what it shows."""

    __tablename__ = "posts"

    run_id: Mapped[str] = _of_run(primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)
    ts: Mapped[str] = mapped_column(primary_key=True)
    digest: Mapped[str] = mapped_column(default="")


class StoredForm(Base):
    __tablename__ = "forms"

    id: Mapped[str] = mapped_column(primary_key=True)
    changed_at: Mapped[float]
    form: Mapped[Form] = mapped_column(Json(Form))


class Heartbeat(Base):
    __tablename__ = "heartbeats"

    worker: Mapped[str] = mapped_column(primary_key=True)
    host: Mapped[str]
    pid: Mapped[int]
    at: Mapped[float]
