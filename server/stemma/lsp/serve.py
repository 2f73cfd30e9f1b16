"""Running the server on standard input and output."""

import importlib
import logging
import os
import pkgutil
from typing import NoReturn

from lsprotocol import types as lsp

from stemma.lsp import handlers
from stemma.lsp.server import Server


def serve() -> NoReturn:
    # Only we keep the protocol's streams, so no stray print or child process can disturb them.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)

    server = Server()
    for module in pkgutil.iter_modules(handlers.__path__):
        importlib.import_module(f"{handlers.__name__}.{module.name}").register(server)
    logging.getLogger("stemma").addHandler(_Messages(server))
    if os.environ.get("STEMMA_DEBUG"):
        logging.basicConfig()
    else:
        logging.getLogger().addHandler(logging.NullHandler())

    try:
        server.start_io(requests, replies)
    finally:
        server.leave()


class _Messages(logging.Handler):
    """Shows each of our warnings in the editor, once."""

    def __init__(self, server: Server) -> None:
        super().__init__(logging.WARNING)
        self._server = server
        self._told: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()) not in self._told:
            self._told.add(message)
            self._server.threads.on_loop(
                lambda: self._server.editor.tell(message, lsp.MessageType.Warning)
            )
