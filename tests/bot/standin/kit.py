"""Short ways to write Block Kit in these tests."""


def plain(text):
    return {"type": "plain_text", "text": text}


def section(text, **options):
    return {"type": "section", "text": {"type": "mrkdwn", "text": text, **options}}


def button(action_id, **fields):
    return {"type": "button", "action_id": action_id, "text": plain(action_id), **fields}


def actions(*elements):
    return {"type": "actions", "elements": list(elements)}


def option(value):
    return {"text": plain(value), "value": value}


def choice(kind, *values, **fields):
    return {"type": kind, "action_id": kind, "options": [option(value) for value in values], **fields}


def field(block_id, element, **fields):
    element = {"action_id": "value", **element}
    return {"type": "input", "block_id": block_id, "label": plain(block_id), "element": element, **fields}


def span(text, *styles):
    return {"type": "text", "text": text, "style": dict.fromkeys(styles, True)}


def rich(*spans, kind="section"):
    return {"type": "rich_text", "elements": [{"type": f"rich_text_{kind}", "elements": list(spans)}]}


def table(*rows):
    return {"type": "table", "rows": [[{"type": "raw_text", "text": cell} for cell in row] for row in rows]}


def modal(*blocks, **fields):
    frame = {"type": "modal", "callback_id": "form", "title": plain("Form"), "submit": plain("Go")}
    return frame | {"blocks": list(blocks)} | fields
