"""The language server, and the ways in which handlers attach to it."""

import inspect
import os
import sys
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from typing import Any, NamedTuple, NoReturn, TypeVar

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException, JsonRpcRequestCancelled
from pygls.lsp.server import LanguageServer

from stemma import __version__
from stemma.core.errors import StemmaError, explain
from stemma.core.job import Cancelled, Job
from stemma.lsp.diagnostics import Diagnostics
from stemma.lsp.document import Document
from stemma.lsp.editor import Editor
from stemma.lsp.folders import Folders
from stemma.lsp.progress import Status, progress
from stemma.lsp.protocol import Protocol, converter
from stemma.lsp.providers import Providers
from stemma.lsp.threads import Threads, report_failure
from stemma.syntax.source import Position

T = TypeVar("T")
P = TypeVar("P")

_IN_A_FILE = "Run the command in a saved file of the project."


class Call(NamedTuple):
    """A command's one argument: `{"textDocument": {"uri"}, "position", …options}`."""

    document: Document
    position: Position
    options: Mapping[str, Any]


class Server(LanguageServer):
    def __init__(self) -> None:
        # Whole texts, since pygls would apply a partial change after a form feed to the wrong line.
        super().__init__(
            "stemma",
            __version__,
            text_document_sync_kind=lsp.TextDocumentSyncKind.Full,
            protocol_cls=Protocol,
            converter_factory=converter,
        )
        self.threads = Threads()
        self.providers = Providers()
        self.folders = Folders(self, self.threads)
        self.editor = Editor(self, self.folders)
        self.diagnostics = Diagnostics(self, self.threads, self.folders, self.providers)

    def on_request(
        self, method: str, handler: Callable[["Server", P], Awaitable[Any]], options: Any = None
    ) -> None:
        """Answer a request. A failure becomes an error in words, without a traceback."""

        async def answer(params: P) -> Any:
            return await self._in_words(handler(self, params))

        self.feature(method, options)(answer)

    def on_notification(self, method: str, handler: Callable[["Server", P], Any]) -> None:
        """A plain handler runs before the next message is read; a coroutine in the background."""

        def notice(params: P) -> None:
            if inspect.iscoroutine(work := handler(self, params)):
                self.threads.spawn(work)

        self.feature(method)(notice)

    def on_command(
        self, name: str, handler: Callable[["Server", Call], Coroutine[Any, Any, None]]
    ) -> None:
        """Offer a command that returns at once. What comes of it is shown, applied or told."""

        async def run(arguments: tuple[Any, ...]) -> None:
            try:
                call = await self._call(name, arguments)
                if call.document.is_draft and not name.startswith("stemma.show"):
                    raise StemmaError(f"{name} needs a file.", fix=_IN_A_FILE)
                await handler(self, call)
            except Cancelled:
                pass
            except StemmaError as error:
                self.editor.tell(str(error), lsp.MessageType.Warning)

        def start(*arguments: Any) -> None:
            self.threads.spawn(run(arguments))

        self.command(name)(start)

    def on_query(self, name: str, handler: Callable[[Call, Job], Any]) -> None:
        """Answer with JSON, as the command `stemma.x` and as the request `stemma/x`.

        The handler runs in a thread. An object gains `root`, the URI that its paths start from.
        """

        async def answer(arguments: tuple[Any, ...]) -> Any:
            call = await self._call(name, arguments)
            result = await self.threads.run(lambda job: handler(call, job))
            root = call.document.snapshot.root.as_uri()
            return {"root": root, **result} if isinstance(result, dict) else result

        async def query(*arguments: Any) -> Any:
            return await self._in_words(answer(arguments))

        self.command(name)(query)
        self.on_request(name.replace(".", "/"), lambda _, params: answer((params,)))

    async def run_visibly(self, title: str, work: Callable[[Job], T]) -> T:
        """The result of long work in a thread, with progress and a way to cancel it."""
        job = Job(status := Status())
        async with progress(self, title, status, job):
            return await self.threads.run(work, job)

    def leave(self) -> NoReturn:
        self.threads.close()
        self.folders.close()
        sys.stderr.flush()
        # Freeing a large index takes longer than editors wait.
        os._exit(0 if self.protocol._shutdown else 1)

    def report_server_error(self, error: Exception, source: Any) -> None:
        if not isinstance(error, JsonRpcException):  # Those reach the editor as replies.
            report_failure(error)

    async def _in_words(self, work: Awaitable[T]) -> T:
        try:
            return await work
        except Cancelled:
            raise JsonRpcRequestCancelled from None
        except Exception as error:
            if not isinstance(error, StemmaError):
                report_failure(error)
            raise JsonRpcException(str(explain(error)), lsp.LSPErrorCodes.RequestFailed) from None

    async def _call(self, name: str, arguments: tuple[Any, ...]) -> Call:
        match arguments:
            case [{"textDocument": {"uri": str(uri)}} as options]:
                pass
            case _:
                raise StemmaError(
                    f"{name} got no document.",
                    fix='Pass one argument: {"textDocument": {"uri": …}, "position": …}.',
                )
        if (document := await self.folders.document(uri)) is None:
            raise StemmaError(
                f"{uri} is ignored, excluded or outside the workspace.", fix=_IN_A_FILE
            )
        match options.get("position"):
            case {"line": int(line), "character": int(column)} if min(line, column) >= 0:
                position = document.position(lsp.Position(line=line, character=column))
            case _:
                position = Position(0, 0)
        return Call(document, position, options)
