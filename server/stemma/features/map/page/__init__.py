"""The map as one HTML page that needs nothing else."""

import base64
import hashlib
import html
import json
from collections.abc import Mapping
from importlib.resources import files
from string import Template
from typing import Any

from stemma.core.settings import Settings
from stemma.core.text import one_line
from stemma.graph.partitions.ties import SURE

_SCRIPTS = (
    "data.js",
    "elements.js",
    "layout.js",
    "arrows.js",
    "diagram.js",
    "panel.js",
    "search.js",
    "main.js",
)


def html_page(
    data: Mapping[str, Any], settings: Settings, root: str | None = None, is_measuring: bool = False
) -> str:
    """`data` is the map's JSON. With `root`, a URI, a page in an editor can open the code."""
    style, script = _read("style.css"), "\n".join(map(_read, _SCRIPTS))
    limits = {"stale_from": settings.check.staleness, "sure_from": SURE}
    facts = {**data, **limits, "root": root, "is_measuring": is_measuring}
    return Template(_read("page.html")).substitute(
        title=html.escape(one_line(data["tree"]["name"])),
        policy=f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}",
        style=style,
        script=script,
        data=json.dumps(facts, separators=(",", ":")).replace("<", "\\u003c"),
    )


def _read(name: str) -> str:
    return files(__name__).joinpath(name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
