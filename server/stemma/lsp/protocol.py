"""What our protocol extension needs from pygls."""

from collections.abc import Generator
from typing import Any

from cattrs import Converter
from lsprotocol import types as lsp
from pygls.protocol import (
    JsonRPCRequestMessage,
    LanguageServerProtocol,
    default_converter,
    lsp_method,
)

EXTENSION_VERSION = 1


class PlainJson(list[Any]):
    """A result that holds nothing to convert, so that a long one is not walked for it."""


class Protocol(LanguageServerProtocol):
    @lsp_method(lsp.INITIALIZE)
    def lsp_initialize(
        self, params: lsp.InitializeParams
    ) -> Generator[Any, Any, lsp.InitializeResult]:
        result = yield from super().lsp_initialize(params)
        requests = sorted(method for method in self.fm.features if method.startswith("stemma/"))
        extension = {"version": EXTENSION_VERSION, "requests": requests}
        result.capabilities.experimental = {"stemma": extension}
        return result


def converter() -> Converter:
    """Leaves the parameters of our own requests as JSON, as a command's arguments are."""
    made: Converter = default_converter()  # type: ignore[no-untyped-call]
    made.register_structure_hook(
        JsonRPCRequestMessage, lambda message, kind: kind(**{"params": None, **message})
    )
    made.register_unstructure_hook(PlainJson, lambda plain: plain)
    return made
