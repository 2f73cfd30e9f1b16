"""Verifying the function at the cursor, and keeping a counterexample as a test."""

from collections.abc import Iterator, Sequence

from stemma.core.job import Job
from stemma.features.findings import Finding
from stemma.lsp.document import Document
from stemma.lsp.providers import Action, Invocation
from stemma.lsp.server import Call, Server
from stemma.lsp.trust import ask_for_trust
from stemma.syntax.edits import FileEdit
from stemma.syntax.outline import find_definition
from stemma.syntax.source import Position

_VERIFY = "stemma.verify"


def register(server: Server) -> None:
    server.providers.actions.append(actions)
    server.on_command(_VERIFY, run)


def actions(
    document: Document, position: Position, _findings: Sequence[Finding], _job: Job
) -> Iterator[Action]:
    if (found := document.defined_on(position.line)) and found.kind != "class":
        owner, _, name = found.qualname.rpartition(".")
        around = find_definition(document.source, owner)
        if not name.startswith("test") and (around is None or around.kind == "class"):
            yield Action(Invocation(f"Verify `{name}` against HEAD and its assertions", _VERIFY))


async def run(server: Server, call: Call) -> None:
    document, snapshot = call.document, call.document.snapshot
    target, against = document.symbol_at(call.position), call.options.get("against")

    def look(job: Job) -> str | None:
        from stemma.features.verify.model import Options, why_needless

        return why_needless(snapshot, target, Options(str(against) if against else None), job)

    if reason := await server.run_visibly("Verifying", look):
        server.editor.tell(reason)
        return
    trust = await ask_for_trust(server.editor, document)

    def work(job: Job) -> tuple[str, str, FileEdit | None]:
        from stemma.features.verify.insertion import edit_with_tests
        from stemma.features.verify.model import Options, verify
        from stemma.features.verify.report import summary, verification_markdown

        found = verify(snapshot, target, trust, Options(str(against) if against else None), job)
        page = verification_markdown(found) if found.checks else ""
        return summary(found), page, edit_with_tests(snapshot.files, found)

    outcome, page, edit = await server.run_visibly("Verifying", work)
    if page:
        await server.editor.show_page(document, f"verify-{target.name}.md", page)
    if edit is None:
        server.editor.tell(outcome)
    else:
        await server.editor.offer_test(document, outcome, target, edit)
