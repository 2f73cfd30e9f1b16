"""Code actions. Each is a command, so that an edit is checked against the buffer when it runs."""

import uuid
from collections import OrderedDict

from lsprotocol import types as lsp

from stemma.core.errors import StemmaError
from stemma.core.job import Job
from stemma.core.text import one_line
from stemma.features.findings import Fix
from stemma.lsp.diagnostics import diagnostic_of
from stemma.lsp.document import Document
from stemma.lsp.providers import Action
from stemma.lsp.server import Call, Server
from stemma.lsp.threads import reporting_failure

_APPLY = "stemma.apply"
_OFFERS_KEPT = 200
_KINDS = [lsp.CodeActionKind.QuickFix, lsp.CodeActionKind.Refactor]


def register(server: Server) -> None:
    offers = Offers()
    options = lsp.CodeActionOptions(code_action_kinds=_KINDS)
    server.on_request(lsp.TEXT_DOCUMENT_CODE_ACTION, offers.list_actions, options)
    server.on_command(_APPLY, offers.apply)


class Offers:
    """The fixes that were offered lately, by the id that their command carries."""

    def __init__(self) -> None:
        self._fixes: OrderedDict[str, Fix] = OrderedDict()

    async def list_actions(
        self, server: Server, params: lsp.CodeActionParams
    ) -> list[lsp.CodeAction]:
        document = await server.folders.document(params.text_document.uri)
        if document is None or document.is_draft:
            return []
        span = document.span(params.range)
        findings = [
            finding
            for finding in await server.diagnostics.behind(document, params.context.diagnostics)
            if finding.span.line <= span.end_line and span.line <= finding.span.end_line
        ]

        def collect(job: Job) -> list[Action]:
            actions: list[Action] = []
            for provider in server.providers.actions:
                with reporting_failure():
                    actions += provider(document, span.start, findings, job)
            return sorted(actions, key=lambda action: action.finding is None)

        actions = [self._offer(document, params, a) for a in await server.threads.run(collect)]
        only = params.context.only
        return [action for action in actions if not only or action.kind in only]

    async def apply(self, server: Server, call: Call) -> None:
        if (fix := self._fixes.get(str(call.options.get("id")))) is None:
            raise StemmaError(
                "This action has expired, so nothing was applied.", fix="Ask for the actions again."
            )
        await server.editor.apply(call.document, fix.title, fix.edits)

    def _offer(
        self, document: Document, params: lsp.CodeActionParams, action: Action
    ) -> lsp.CodeAction:
        does, start = action.does, params.range.start
        if isinstance(does, Fix):
            command, options = _APPLY, {"id": uuid.uuid4().hex}
            self._fixes[options["id"]] = does
            if len(self._fixes) > _OFFERS_KEPT:
                self._fixes.popitem(last=False)
        else:
            command, options = does.command, dict(does.options)
        place = {
            "textDocument": {"uri": params.text_document.uri},
            "position": {"line": start.line, "character": start.character},
        }
        title = one_line(does.title)
        return lsp.CodeAction(
            title=title,
            kind=lsp.CodeActionKind.QuickFix if action.finding else lsp.CodeActionKind.Refactor,
            diagnostics=[diagnostic_of(document, action.finding)] if action.finding else None,
            is_preferred=action.is_preferred or None,
            command=lsp.Command(title=title, command=command, arguments=[place | options]),
        )
