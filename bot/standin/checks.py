"""Small checks of JSON values, from which the Block Kit shapes are built."""

from collections.abc import Callable
from typing import Any

Check = Callable[[Any, str], None]  # takes a value and its path
UNLIMITED = 10**9


class Invalid(Exception):
    """Says what is wrong, and where."""


def need(condition: object, problem: str) -> None:
    if not condition:
        raise Invalid(problem)


def string(most: int = UNLIMITED, least: int = 1) -> Check:
    def check(value: Any, path: str) -> None:
        need(isinstance(value, str), f"{path} must be a string")
        need(len(value) >= least, f"{path} is empty")
        need(len(value) <= most, f"{path} has {len(value)} characters, over {most}")

    return check


def many(item: Check, most: int = UNLIMITED, least: int = 1) -> Check:
    def check(value: Any, path: str) -> None:
        need(isinstance(value, list), f"{path} must be a list")
        need(len(value) >= least, f"{path} is empty")
        need(len(value) <= most, f"{path} has {len(value)} items, over {most}")
        for index, each in enumerate(value):
            item(each, f"{path}/{index}")

    return check


def shape(fields: dict[str, Check]) -> Check:
    """An object with these fields and no others. A name that ends in "?" is optional."""
    checks = {name.rstrip("?"): check for name, check in fields.items()}

    def check(value: Any, path: str) -> None:
        need(isinstance(value, dict), f"{path} must be an object")
        for name in fields:
            need(name.endswith("?") or name in value, f"{path}/{name} is missing")
        for name, each in value.items():
            need(name in checks, f"{path}/{name} is not a known field")
            checks[name](each, f"{path}/{name}")

    return check


def one_of(*values: object) -> Check:
    return lambda value, path: need(value in values, f"{path} must be one of {values}")


def integer(least: int = 0, most: int = UNLIMITED) -> Check:
    return lambda value, path: need(type(value) is int and least <= value <= most, f"{path} is out of range")


def anything(value: Any, path: str) -> None:
    """For the parts that are not checked."""
