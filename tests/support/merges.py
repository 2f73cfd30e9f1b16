"""Two branches that meet, for tests of merging."""

FEE = tuple(
    f"#- fees.py\ndef fee(cents: int) -> int:\n    return {expression}\n"
    for expression in ("cents // 50", "max(cents // 50, 30)", "min(cents // 50, 500)")
)
"""Base, ours and theirs: a floor meets a cap on one line."""

RENAME = (
    "#- pricing.py\ndef price(cost: int) -> int:\n    return cost * 3 // 2\n",
    "#- pricing.py\ndef retail(cost: int) -> int:\n    return cost * 3 // 2\n",
    "#- labels.py\nimport pricing\n\n\ndef label(cost):\n    return pricing.price(cost)\n",
)
"""A rename meets a new use of the old name, and git sees no conflict."""


def diverge(project, base, ours, theirs, command=("merge", "--no-commit")):
    """Commit the three archives, and run the git command on the branch `theirs`."""
    project.commit("Base", base)
    project.git("checkout", "-qb", "theirs")
    project.commit("Theirs", theirs)
    project.git("checkout", "-q", "main")
    project.commit("Ours", ours)
    project.git(*command, "theirs", check=False)
