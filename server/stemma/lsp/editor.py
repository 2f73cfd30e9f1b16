"""What the server asks of the editor: to tell, to ask, to show and to apply."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer

from stemma.core.errors import StemmaError
from stemma.core.job import Cancelled
from stemma.core.text import one_line, printable
from stemma.lsp.document import Document
from stemma.lsp.folders import Folders
from stemma.lsp.pages import write_page
from stemma.lsp.text_edits import text_edits
from stemma.syntax.edits import FileEdit, StaleEdit, source_to_edit, write_edits
from stemma.syntax.outline import Symbol
from stemma.syntax.source import Source, Span

_INSERT = "Insert as a test"
_DECLINED = "declined"
"""An editor's reason when the user has seen an edit and does not want it."""


class Editor:
    def __init__(self, server: LanguageServer, folders: Folders) -> None:
        self._server = server
        self._folders = folders

    def tell(self, message: str, level: lsp.MessageType = lsp.MessageType.Info) -> None:
        params = lsp.ShowMessageParams(type=level, message=_inert(message))
        self._server.window_show_message(params)

    async def choose(self, question: str, choices: Sequence[str]) -> str | None:
        """The choice that the user picks, or None if they dismiss the question."""
        answer = await self._server.window_show_message_request_async(
            lsp.ShowMessageRequestParams(
                type=lsp.MessageType.Info,
                message=_inert(question),
                actions=[lsp.MessageActionItem(title=choice) for choice in choices],
            )
        )
        return answer.title if answer and answer.title in choices else None

    async def show_page(self, document: Document, name: str, text: str) -> None:
        """Open a report. Its name ends in `.md` or `.diff`, or in `.html` for the browser."""
        file = await asyncio.to_thread(write_page, document.snapshot.root, name, text)
        params = lsp.ShowDocumentParams(
            uri=file.as_uri(), external=file.suffix == ".html", take_focus=True
        )
        await self._show(params, file)

    async def show_file(self, document: Document, path: str, span: Span | None = None) -> None:
        selection = document.range(span, path) if span else None
        params = lsp.ShowDocumentParams(
            uri=document.uri(path), take_focus=True, selection=selection
        )
        await self._show(params, document.snapshot.root / path)

    async def apply(self, document: Document, label: str, edits: Sequence[FileEdit]) -> None:
        """Change files through the editor, or raise if one is no longer the text that was edited.

        We check the text ourselves, since Neovim skips its version check at version 0.
        New files are written to disk: not every editor can create one.
        """
        folder, root = self._folders.of(document), document.snapshot.root
        created = [edit for edit in edits if edit.before is None]
        changed = [edit for edit in edits if edit.before is not None]

        def prepare() -> list[tuple[Source, list[lsp.TextEdit]]]:
            return [
                (
                    source_to_edit(root, edit.path) or Source(""),
                    text_edits(edit.before or Source(""), edit.after, document.units),
                )
                for edit in changed
            ]

        prepared = await asyncio.to_thread(prepare)
        buffers, open_files = folder.workspace.snapshot().files.buffers, folder.open_files
        changes = []
        for edit, (on_disk, replacements) in zip(changed, prepared, strict=True):
            if not edit.is_for(buffers.get(edit.path, on_disk)):
                raise StaleEdit(edit.path)
            uri, version = open_files.get(edit.path) or ((root / edit.path).as_uri(), None)
            changes.append(
                lsp.TextDocumentEdit(
                    text_document=lsp.OptionalVersionedTextDocumentIdentifier(
                        uri=uri, version=version
                    ),
                    edits=replacements,
                )
            )
        if changes:
            await self._send(label, changes)
        if created:
            await asyncio.to_thread(write_edits, root, created)
            await folder.refresh()

    async def apply_undoably(
        self, document: Document, summary: str, edits: Sequence[FileEdit]
    ) -> None:
        """As `apply`, and so that `stemma undo` can take it back."""
        from stemma.features.undo import remember_edits

        await self.apply(document, one_line(summary), edits)
        await asyncio.to_thread(remember_edits, document.snapshot, summary, edits)

    async def offer_test(
        self, document: Document, finding: str, subject: Symbol, edit: FileEdit
    ) -> bool:
        """Ask whether to keep a finding as a test. If so, add it and show it."""
        if await self.choose(f"{finding} Keep that in {edit.path}?", [_INSERT, "No"]) != _INSERT:
            return False
        await self.apply_undoably(document, f"Add a test of {subject}", [edit])
        await self.show_file(document, edit.path)
        return True

    async def _send(self, label: str, changes: list[lsp.TextDocumentEdit]) -> None:
        workspace = self._server.client_capabilities.workspace
        if workspace and workspace.workspace_edit and workspace.workspace_edit.document_changes:
            edit = lsp.WorkspaceEdit(document_changes=changes)
        else:
            plain = {
                change.text_document.uri: [e for e in change.edits if isinstance(e, lsp.TextEdit)]
                for change in changes
            }
            edit = lsp.WorkspaceEdit(changes=plain)
        params = lsp.ApplyWorkspaceEditParams(edit=edit, label=label)
        answer = await self._server.workspace_apply_edit_async(params)
        if answer.failure_reason == _DECLINED:
            raise Cancelled
        if not answer.applied:
            reason = f" ({answer.failure_reason})" if answer.failure_reason else ""
            raise StemmaError(
                f"The editor did not apply the edit{reason}.", fix="Run the action again."
            )

    async def _show(self, params: lsp.ShowDocumentParams, file: Path) -> None:
        window = self._server.client_capabilities.window
        can_show = window and window.show_document and window.show_document.support
        if not (can_show and (await self._server.window_show_document_async(params)).success):
            self.tell(f"Open {file} to see the result.")


def _inert(message: str) -> str:
    # VS Code makes a link, even to a command, of `[text](target)` in a message.
    return printable(message).replace("](", "] (")
