"""Three versions of a file from one string, and a repository in the middle of merging them."""

import re
import textwrap

from stemma.merge.structural import merge
from stemma.syntax.source import Source


def versions(archive):
    """`#- base`, `#- ours`, `#- theirs` and so on start the texts."""
    _, *parts = re.split(r"^#- (\w+)\n", textwrap.dedent(archive), flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def merged(base, ours, theirs, **options):
    return merge(Source(base), Source(ours), Source(theirs), **options)


def diverge(project, archive, path="app.py"):
    """Commit ours on `main`, which stays checked out, and theirs on `topic`."""
    texts = versions(archive)
    project.commit("Start", f"#- {path}\n{texts['base']}")
    project.git("switch", "-qc", "topic")
    project.commit("Their change\n\nBecause of theirs.", f"#- {path}\n{texts['theirs']}")
    project.git("switch", "-q", "main")
    project.commit("Our change\n\nBecause of ours.", f"#- {path}\n{texts['ours']}")
    return texts


MIXED = '''
    #- base
    import os


    def rate():
        """In percent."""
        return 19


    def name():
        return "a"
    #- ours
    import os
    import sys


    def rate():
        """In percent."""
        return 20


    def name():
        return "a"
    #- theirs
    import os
    import re


    def rate():
        """In percent."""
        return 16


    def name():
        return "a"
    '''
"""The imports merge, and `rate` stays in conflict."""

SAFE = """
    #- base
    from os import sep
    #- ours
    from os import name, sep
    #- theirs
    from os import path, sep
    #- merged
    from os import name, path, sep
    """
