"""Reserves each call's worst case before it is sent, and stores its reply with the true cost."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Text, bindparam, literal, select, update

from core.errors import BudgetError, DayCapError, StoppedError
from core.models.model import Reply, Role
from core.spend import Spend
from storage.database import Database
from storage.tables import Account, Base, StoredReply

_ACCOUNTS, _REPLIES = Base.metadata.tables["accounts"], Base.metadata.tables["replies"]
_ROLES = ("task", "optimizer", "embedding")
_c = _ACCOUNTS.c
_ADD = update(_ACCOUNTS).values(
    {name: _c[name] + bindparam(f"more_{name}") for name in (*(f"{role}_calls" for role in _ROLES), "tokens", "usd")}
)
_CHARGE = _ADD.where(_c.id == bindparam("account"))
_RESERVE = _CHARGE.where(
    _c.holder == bindparam("spender"),
    _c.task_calls + _c.optimizer_calls + bindparam("need_calls") <= _c.cap_calls,
    _c.tokens + bindparam("need_tokens") <= _c.cap_tokens,
    _c.usd + bindparam("need_usd") <= _c.cap_usd,
)
_RESERVE_DAY = _CHARGE.where(_c.tokens <= bindparam("room_tokens"), _c.usd <= bindparam("room_usd"))


class StoredLedger:
    def __init__(self, database: Database, account: str, run_id: str, holder: str, day_cap: Spend) -> None:
        self._database, self._account, self._holder = database, account, holder
        self._day, self._day_cap = f"day {datetime.now(UTC):%F}", day_cap
        # Stored through its account, so a reply that lands after its run was deleted is not kept.
        reply = select(bindparam("request", type_=Text), literal(run_id), bindparam("text", type_=Text))
        if_open = reply.where(_c.id == bindparam("account")).with_for_update(read=True, key_share=True)
        self._keep = database.insert_new(_REPLIES).from_select(["key", "run_id", "reply"], if_open)
        with database.tallying() as connection:
            connection.execute(database.insert_new(Account).values(id=self._day))

    def recall(self, keys: Sequence[str]) -> dict[str, Reply]:
        found = {}
        with self._database.transaction(writes=False) as connection:
            for start in range(0, len(keys), 500):
                wanted = StoredReply.key.in_(keys[start : start + 500])
                for key, reply in connection.execute(select(StoredReply.key, StoredReply.reply).where(wanted)):
                    found[key] = Reply.model_validate_json(reply)
        return found

    def spent(self) -> Spend:
        return self._read().spent

    def left(self) -> Spend:
        account = self._read()
        return account.cap - account.spent

    def reserve(self, role: Role, worst: Spend, held: Spend) -> None:
        more, need, room = _more(role, 1, worst), worst + held, self._day_cap - worst
        own = {"account": self._account, "spender": self._holder}
        needs = {"need_calls": need.calls, "need_tokens": need.tokens, "need_usd": need.usd}
        day = {"account": self._day, "room_tokens": room.tokens, "room_usd": room.usd}
        with self._database.tallying() as connection:
            if not connection.execute(_RESERVE, more | own | needs).rowcount:
                if connection.scalar(select(Account.holder).where(Account.id == self._account)) != self._holder:
                    raise StoppedError("The run was stopped, or is being carried on elsewhere.")
                raise BudgetError("The budget is used up. Add to it to go on.")
            if not connection.execute(_RESERVE_DAY, more | day).rowcount:
                connection.execute(_CHARGE, _more(role, -1, worst * -1) | {"account": self._account})
                raise DayCapError(
                    "Today's spending cap for all runs is reached. "
                    "It resets at midnight UTC, or the operator can raise PROMPTJURY_DAY_USD."
                )

    def settle(self, role: Role, worst: Spend, actual: Spend | None, keep: tuple[str, Reply] | None = None) -> None:
        more = _more(role, -1 if actual is None else 0, (actual or Spend()) - worst)
        with self._database.tallying() as connection:  # Cut short, this keeps the reply and charges too much.
            if keep:
                reply = keep[1].model_dump_json(exclude_defaults=True)
                connection.execute(self._keep, {"account": self._account, "request": keep[0], "text": reply})
            for account in (self._account, self._day):
                connection.execute(_CHARGE, more | {"account": account})

    def _read(self) -> Account:
        with self._database.session(writes=False) as session:
            if account := session.get(Account, self._account):
                return account
        raise StoppedError("The run was deleted.")


def _more(role: Role, calls: int, spend: Spend) -> dict[str, Any]:
    counts = {f"more_{name}_calls": calls * (name == role) for name in _ROLES}
    return counts | {"more_tokens": spend.tokens, "more_usd": spend.usd}
