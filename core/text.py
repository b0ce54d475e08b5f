"""Small pieces of wording."""

import re


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def word_count(text: str) -> int:
    """Chinese and Japanese put no space between words, so each of their characters counts."""
    return len(re.findall(r"[\u3040-\u9fff]|[^\s\u3040-\u9fff]+", text))


def dollars(amount: float) -> str:
    return f"{amount:,.2f} USD" if amount >= 0.1 or amount <= 0 else f"{max(amount, 0.0001):.4f} USD"
