"""The report and the snippet, as Jinja templates. Those named .html are escaped."""

from pprint import pformat

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from core.text import clip, counted, word_count

_environment = Environment(
    loader=PackageLoader("bot.exports"),
    autoescape=select_autoescape(["html"]),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_environment.filters |= {
    "python": lambda value: pformat(value, width=110, sort_dicts=False),
    "score": "{:.2f}".format,
    "clip": clip,
    "counted": counted,
    "word_count": word_count,
}


def render(name: str, **values: object) -> bytes:
    return _environment.get_template(name).render(values).encode(errors="replace")
