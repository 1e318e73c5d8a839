"""A post as each service takes it. No text in it can become a mention, a link or markup."""

import html
import re
import string
from urllib.parse import urlsplit

from solrace_server.logic.posts import Link, Moment, Post

_DISCORD_PATH = re.compile(r"/api(/v[0-9]+)?/webhooks/[^/]+/[^/]+/?")
_DISCORD_LONGEST = 2000
_SUPPRESS_EMBEDS = 1 << 2
_DISCORD_ESCAPES = str.maketrans({mark: f"\\{mark}" for mark in string.punctuation})


def payload(url: str, post: Post) -> dict[str, object]:
    """Any address that is not Discord's gets Slack's form, which other services copy."""
    return _discord(post) if _DISCORD_PATH.fullmatch(urlsplit(url).path) else _slack(post)


def _discord(post: Post) -> dict[str, object]:
    rows = ["".join(map(_discord_part, row)) for row in post]
    while len("\n".join(rows).encode("utf-16-le")) > 2 * _DISCORD_LONGEST:
        rows.pop()
    return {
        "content": "\n".join(rows),
        "allowed_mentions": {"parse": []},
        "flags": _SUPPRESS_EMBEDS,
    }


def _discord_part(part: str | Link | Moment) -> str:
    if isinstance(part, Link):
        return f"<{part.url}>"
    if isinstance(part, Moment):
        seconds = int(part.utc.timestamp())
        return f"<t:{seconds}:F> (<t:{seconds}:R>)"
    return _inert(part).translate(_DISCORD_ESCAPES)


def _slack(post: Post) -> dict[str, object]:
    """Slack's markup has no escapes, so the post is rich text. `text` is for notifications."""
    elements = [_slack_part(part) for row in post for part in ("\n", *row)][1:]
    section = {"type": "rich_text_section", "elements": elements}
    plain = "\n".join("".join(map(_plain_part, row)) for row in post)
    return {
        "text": html.escape(plain, quote=False),
        "mrkdwn": False,
        "blocks": [{"type": "rich_text", "elements": [section]}],
        "unfurl_links": False,
    }


def _slack_part(part: str | Link | Moment) -> dict[str, object]:
    if isinstance(part, Link):
        return {"type": "link", "url": part.url}
    if isinstance(part, Moment):
        seconds, shown = int(part.utc.timestamp()), "{date_long} at {time}"
        return {"type": "date", "timestamp": seconds, "format": shown, "fallback": part.words}
    return {"type": "text", "text": _inert(part)}


def _plain_part(part: str | Link | Moment) -> str:
    if isinstance(part, Link):
        return part.url
    return part.words if isinstance(part, Moment) else _inert(part)


def _inert(text: str) -> str:
    """A space of no width breaks what is found even in plain text: @all, #room, a.com, :smile:."""
    return re.sub(r"([@#](?=\S)|[.:](?=[^\s0-9]))", "\\1\u200b", text)
