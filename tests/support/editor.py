"""An editor's side of the protocol, against a real `stemma serve` over stdio."""

import asyncio
import inspect
import re
import sys
from pathlib import Path
from typing import Union
from urllib.parse import urljoin

import pytest_lsp
from lsprotocol import types as lsp
from pygls.uris import to_fs_path

PATIENCE_SECONDS = 90
CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Editor:
    """Keeps buffers as an editor does. A place is a path and a text in it, or the `$0` cursor."""

    def __init__(self, project):
        self.project = project
        self.client = None
        self.capabilities = None
        self.buffers = {}
        self.versions = {}
        self.questions = []
        self.answers = []
        """For each question in turn, the start of the choice to pick. Others are dismissed."""

    async def start(self, profile="visual-studio-code", *, pull=False, encoding=None, **initialize):
        self.client = client = pytest_lsp.make_test_lsp_client()
        _decode_code_actions(client.protocol._converter)
        client.feature(lsp.WORKSPACE_APPLY_EDIT)(lambda params: self._apply(params.edit))
        client.feature(lsp.WINDOW_SHOW_MESSAGE_REQUEST)(lambda params: self._answer(params))
        await client.start_io(sys.executable, "-m", "stemma", "serve", "--stdio")
        wants = pytest_lsp.client_capabilities(profile)
        wants.text_document.diagnostic = lsp.DiagnosticClientCapabilities() if pull else None
        wants.general = lsp.GeneralClientCapabilities(position_encodings=[encoding or "utf-16"])
        wants.experimental = initialize.pop("experimental", None)
        initialize.setdefault("root_uri", self.project.root.as_uri())
        params = lsp.InitializeParams(capabilities=wants, **initialize)
        self.capabilities = (await client.initialize_session(params)).capabilities
        return self

    async def stop(self):
        if self.client:
            await asyncio.wait_for(self.client.shutdown_session(), PATIENCE_SECONDS)
            await self.client.stop()
            crashes = [message for message in self.messages if "failed unexpectedly" in message]
            self.client = None
            assert not crashes, crashes

    async def open(self, path, text=None):
        if not self.client:
            await self.start()
        self.buffers[path] = self.project.read(path) if text is None else text
        self.versions[path] = 1
        item = lsp.TextDocumentItem(self.project.uri(path), "python", 1, self.buffers[path])
        self.client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))

    def change(self, path, text):
        uri = self.project.uri(path)
        self.buffers[path] = text
        self.versions[path] += 1
        self.client.diagnostics.pop(uri, None)
        self.client.text_document_did_change(
            lsp.DidChangeTextDocumentParams(
                text_document=lsp.VersionedTextDocumentIdentifier(self.versions[path], uri),
                content_changes=[lsp.TextDocumentContentChangeWholeDocument(text)],
            )
        )

    async def place(self, path=None, at=None):
        """The document and position of the first `at` in a file, which is opened if need be."""
        if path is None:
            path, (line, column) = self.project.cursor
        if path not in self.buffers:
            await self.open(path)
        lines = _lines(self.buffers[path])
        if at is not None:
            *above, before = _lines(self.buffers[path][: self.buffers[path].index(at)])
            line = len(above)
        else:
            before = lines[line].encode()[:column].decode()
        codec, width = CODECS[self.capabilities.position_encoding]
        position = lsp.Position(line, len(before.encode(codec)) // width)
        return lsp.TextDocumentIdentifier(self.project.uri(path)), position

    def text_in(self, path, range):
        text = self.buffers.get(path) or self.project.read(path)
        return text[self._index(text, range.start) : self._index(text, range.end)]

    async def hover(self, path=None, at=None):
        params = lsp.HoverParams(*await self.place(path, at))
        hover = await self.client.text_document_hover_async(params)
        return hover and hover.contents.value

    async def diagnostics(self, path, until=bool):
        """The file's pushed diagnostics, once they satisfy `until`."""
        if path not in self.buffers:
            await self.open(path)
        uri, pushed = self.project.uri(path), self.client.diagnostics
        await self.until(lambda: uri in pushed and until(pushed[uri]))
        return list(pushed[uri])

    async def actions(self, path=None, at=None):
        """The code actions by title. Wait for the diagnostics first, as a user would."""
        document, position = await self.place(path, at)
        where, context = lsp.Range(position, position), lsp.CodeActionContext([])
        params = lsp.CodeActionParams(document, where, context)
        return {a.title: a for a in await self.client.text_document_code_action_async(params)}

    async def run(self, action):
        """Start an action. Wait for what should come of it with `until`."""
        command = action.command
        params = lsp.ExecuteCommandParams(command.command, command.arguments)
        return await self.client.workspace_execute_command_async(params)

    async def execute(self, name, path=None, at=None, **options):
        """Run a command or a query at a place."""
        document, position = await self.place(path, at)
        where = {"line": position.line, "character": position.character}
        argument = {"textDocument": {"uri": document.uri}, "position": where, **options}
        params = lsp.ExecuteCommandParams(name, [argument])
        return await self.client.workspace_execute_command_async(params)

    async def apply(self, action):
        """Run an action, and wait until it has changed a buffer."""
        before = dict(self.buffers)
        await self.run(action)
        await self.until(lambda: self.buffers != before)

    async def page(self, action):
        """Run an action, and return the document that it shows, with its links made whole."""
        shown, before = self.client.shown_documents, len(self.client.shown_documents)
        await self.run(action)
        await self.until(lambda: len(shown) > before)
        text = Path(to_fs_path(uri := shown[before].uri)).read_text(encoding="utf-8")
        return re.sub(r"(?<=[(<])\.\./[^)>]+", lambda link: urljoin(uri, link[0]), text)

    @property
    def messages(self):
        return [message.message for message in self.client.messages]

    async def until(self, condition):
        """The first true result of a plain or async function."""
        deadline = asyncio.get_running_loop().time() + PATIENCE_SECONDS
        while True:
            result = condition()
            if result := await result if inspect.isawaitable(result) else result:
                return result
            assert "failed unexpectedly" not in str(self.messages), self.messages
            assert asyncio.get_running_loop().time() < deadline, f"In vain: {self.messages}"
            await asyncio.sleep(0.03)

    def _answer(self, params):
        self.questions.append(params)
        wanted = self.answers.pop(0) if self.answers else None
        return next((a for a in params.actions if wanted and a.title.startswith(wanted)), None)

    def _apply(self, edit):
        changes = [(c.text_document.uri, c.edits) for c in edit.document_changes or ()]
        for uri, edits in changes or edit.changes.items():
            path = Path(to_fs_path(uri)).relative_to(self.project.root).as_posix()
            text = self.buffers[path] if path in self.buffers else self.project.read(path)
            for one in reversed(edits):
                start, end = self._index(text, one.range.start), self._index(text, one.range.end)
                text = text[:start] + one.new_text + text[end:]
            if path in self.versions:
                self.change(path, text)
            else:
                self.buffers[path] = text
        return lsp.ApplyWorkspaceEditResult(applied=True)

    def _index(self, text, position):
        codec, width = CODECS[self.capabilities.position_encoding]
        start = [0, *(end.end() for end in re.finditer(r"\r\n|\r|\n", text))][position.line]
        return start + len(text[start:].encode(codec)[: position.character * width].decode(codec))


def _lines(text):
    return re.split(r"\r\n|\r|\n", text)


def _decode_code_actions(converter):
    # lsprotocol would read an action that has a command as a mangled Command.
    converter.register_structure_hook(
        Union[lsp.Command, lsp.CodeAction],  # noqa: UP007
        lambda value, _: converter.structure(value, lsp.CodeAction),
    )
