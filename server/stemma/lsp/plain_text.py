"""Markdown as plain text, for editors that do not render it."""

_BLOCK_ENDS = frozenset({"paragraph_close", "heading_close", "bullet_list_close"})


def plain_text(markdown: str) -> str:
    from markdown_it import MarkdownIt

    pieces = []
    for block in MarkdownIt("commonmark", {"html": False}).parse(markdown):
        if block.type == "list_item_open":
            pieces.append("- ")
        elif block.type in ("fence", "code_block"):
            pieces.append(f"{block.content}\n")
        elif block.type in _BLOCK_ENDS:
            # The paragraphs of a tight list are hidden, and have no blank line between them.
            pieces.append("\n" if block.hidden or block.type == "bullet_list_close" else "\n\n")
        for inline in block.children or ():
            pieces.append("\n" if inline.type.endswith("break") else inline.content)
    return "".join(pieces).strip()
