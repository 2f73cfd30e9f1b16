"""The phrases that the hover and the reports share."""

from stemma.core.text import counted, one_line
from stemma.decisions.records.model import Record
from stemma.decisions.versions import Lineage, Version
from stemma.features.decisions.model import Node
from stemma.features.decisions.style import Plain
from stemma.syntax.outline import Symbol


def name_of(node: Node) -> str:
    return node.id if isinstance(node, Record) else node.qualname or node.path


def short_name(symbol: Symbol) -> str:
    """With its owner, since `__init__` or `wrapper` alone says nothing."""
    return ".".join(symbol.qualname.split(".")[-2:]) or file_name(symbol)


def file_name(symbol: Symbol) -> str:
    return "/".join(symbol.path.split("/")[-2 if symbol.path.endswith("__init__.py") else -1 :])


def record_line(style: Plain, record: Record) -> str:
    label = style.place(style.text(record.id), record.path, record.title_span.line + 1)
    facts = [record.status] if record.status != "unknown" else []
    state = ", ".join([*facts, *([record.date[:7]] if record.date else [])])
    title = style.text(record.title) if record.title != record.id else ""
    return " ".join(filter(None, [label, title, state and f"({state})"]))


def references(style: Plain, version: Version, most: int | None = None) -> str:
    cited = version.story.references[:most]
    return " ".join(style.link(style.text(label), url) for label, url in cited)


def quotation(style: Plain, version: Version, limit: int | None = None) -> str:
    rationale = version.story.rationale
    return f"“{style.text(shortened(rationale.text, limit))}”" if rationale else ""


def shortened(text: str, limit: int | None) -> str:
    """At the end of a sentence if one is near, else of a word."""
    if limit is None or len(text) <= limit:
        return text
    if (end := text.rfind(". ", limit // 2, limit)) > 0 and text[end + 2 : end + 3].isupper():
        return text[: end + 1]
    return one_line(
        text[:limit].rpartition(" ")[0].rstrip(",;:") + "…" if " " in text[:limit] else text, limit
    )


def former_place(style: Plain, former: Symbol, later: Symbol) -> str:
    """As in "as `read_env` in config.py", with only what differs."""
    name = f"as {style.code(former.qualname)}" if former.qualname != later.qualname else ""
    file = f"in {style.text(former.path)}" if former.path != later.path else ""
    return f"{name} {file}".strip()


def hidden_changes(lineage: Lineage) -> str:
    cosmetic = sum(version.change == "cosmetic" for version in lineage.versions)
    return f"{counted(cosmetic, 'cosmetic change')} hidden" if cosmetic else ""
