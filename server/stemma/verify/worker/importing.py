"""The worker that tells whether files of the project can be imported."""

from __future__ import annotations

from .channel import Channel
from .loading import NotLoadable, load


def main(channel: Channel) -> None:
    for message in channel:
        try:
            load(message["path"])
        except NotLoadable as problem:
            channel.send({"problem": str(problem)})
        else:
            channel.send({"problem": ""})
