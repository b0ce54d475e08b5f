"""Prices, and spend as a value that adds up."""

from dataclasses import dataclass

lazy from genai_prices import Usage, calc_price

from core.text import counted, dollars

NO_LIMIT = 10**12


@dataclass(frozen=True)
class Spend:
    """What calls cost, or the most that they may. `usd` leaves out models with no known price."""

    calls: int = 0
    tokens: int = 0
    usd: float = 0.0

    def __add__(self, other: Spend) -> Spend:
        return Spend(self.calls + other.calls, self.tokens + other.tokens, self.usd + other.usd)

    def __sub__(self, other: Spend) -> Spend:
        return self + other * -1

    def __mul__(self, times: int) -> Spend:
        return Spend(self.calls * times, self.tokens * times, self.usd * times)

    def fits(self, cap: Spend) -> bool:
        return self.calls <= cap.calls and self.tokens <= cap.tokens and self.usd <= cap.usd

    def beyond(self, cap: Spend) -> str:
        """This amount, in the units in which it passes `cap`."""
        amounts = [
            (self.calls > cap.calls, counted(self.calls, "call")),
            (self.tokens > cap.tokens, counted(self.tokens, "token")),
            (self.usd > cap.usd, dollars(self.usd * 1.06 + 0.0001)),  # Still enough once it is rounded.
        ]
        return " and ".join(amount for passes, amount in amounts if passes)


@dataclass(frozen=True)
class Price:
    """USD for a million tokens."""

    input: float
    output: float
    cache_read: float | None = None
    cache_write: float | None = None

    def of(self, input_tokens: float, output_tokens: float, read: int = 0, written: int = 0) -> float:
        cached = read * (self.cache_read or self.input) + written * (self.cache_write or self.input)
        return ((input_tokens - read - written) * self.input + cached + output_tokens * self.output) / 1e6


def listed_price(model: str, url: str | None = None) -> Price | None:
    """The price at that server if it is a known provider's, and else the price that the model's maker asks."""
    try:
        listed = calc_price(Usage(input_tokens=1), model, provider_api_url=url).model_price
    except LookupError:
        return listed_price(model) if url else None
    rates = [getattr(listed, f"{kind}_mtok", None) for kind in ("input", "output", "cache_read", "cache_write")]
    given, taken, read, written = (None if rate is None else float(getattr(rate, "base", rate)) for rate in rates)
    return Price(given, taken or 0.0, read, written) if given else None
