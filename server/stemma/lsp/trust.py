"""Asking the user for trust."""

import asyncio

from stemma.core.job import Cancelled
from stemma.lsp.document import Document
from stemma.lsp.editor import Editor
from stemma.verify.trust import Trust, grant, is_trusted, require_trust

_ONCE, _ALWAYS, _NO = "Run once", "Always trust this folder", "Cancel"


async def ask_for_trust(editor: Editor, document: Document) -> Trust:
    """Prompts unless the workspace is trusted. A refusal cancels the command that asked."""
    root = document.snapshot.root
    if not await asyncio.to_thread(is_trusted, root):
        question = f"This runs code from {root}. Do you trust it?"
        answer = await editor.choose(question, [_ONCE, _ALWAYS, _NO])
        if answer == _ALWAYS:
            await asyncio.to_thread(grant, root)
        elif answer != _ONCE:
            editor.tell("Nothing was run. To trust this folder, run `stemma trust` in it.")
            raise Cancelled
    return require_trust(root, for_this_run=True)
