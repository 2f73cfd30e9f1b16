"""The named rules. Each can be switched off, and then only proposes a candidate."""

RULES = {
    "added-twice": "kept once what both sides added",
    "adjacent-edits": "combined edits of neighbouring statements",
    "both-added": "kept what each side added at one place",
    "both-deleted": "removed what either side removed",
    "higher-version": "took the higher version",
    "imports": "merged the imports as sets",
    "lists": "merged the entries of a list",
    "moved": "carried an edit into code that was moved",
    "prose": "combined edits of neighbouring lines of a comment",
    "reformatted": "kept an edit where the other side changed only layout or comments",
    "reindented": "carried an edit into code that was wrapped or indented anew",
    "renamed": "renamed a variable in the lines that the other side wrote",
    "separate-parts": "combined edits of separate parts of one statement",
}

DOUBTFUL = "entangled"
"""Marks a combination that is well formed but may mean what neither side meant."""

CANDIDATES = {
    **RULES,
    DOUBTFUL: "both edits, combined on the syntax tree",
    "neighbouring-lines": "each side's lines",
    "words": "each side's words",
    "ours": "ours, with what is safe of theirs",
    "theirs": "theirs, with what is safe of ours",
    "both": "ours, then theirs",
    "both-reversed": "theirs, then ours",
}
"""What the candidate of each rule is."""
