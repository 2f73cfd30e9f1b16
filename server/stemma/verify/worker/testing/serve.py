"""Starting pytest, which then hands its loop over to us."""

from __future__ import annotations

import importlib.util
import os

from ..channel import Channel

_OUR_OPTIONS = ["--capture=sys", "--tb=short", "--color=no", "-q", "-p", "no:randomly"]


def main(channel: Channel) -> None:
    request = channel.receive()
    if importlib.util.find_spec("pytest") is None:
        channel.send({"problem": "no-pytest"})
        return
    import pytest

    if int(pytest.__version__.split(".")[0]) < 7:
        channel.send({"problem": "old-pytest", "detail": pytest.__version__})
        return
    from .plugin import Plugin

    plugin = Plugin(channel, os.getcwd(), request["may_fork"] and hasattr(os, "fork"))
    os.chdir(request["folder"])
    # Ours come last, so that they win.
    pytest.main([*request["arguments"], *_OUR_OPTIONS], plugins=[plugin])
    channel.send({"problem": "refused"})
