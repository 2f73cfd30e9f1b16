"""What is asked of a model, and what comes back."""

import re
import textwrap
from typing import NamedTuple, Protocol

from stemma.core.errors import StemmaError
from stemma.core.job import Job

_THOUGHTS = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)", re.DOTALL)
_BLOCK = re.compile(r"^[ \t]*(`{3,})[^`\n]*\n(.*?)^[ \t]*\1`*[ \t\r]*$", re.DOTALL | re.MULTILINE)


class ModelError(StemmaError):
    """No reply came. The work can go on without one."""


class Prompt(NamedTuple):
    system: str
    user: str
    max_tokens: int = 1024


class Reply(NamedTuple):
    text: str
    is_cut_off: bool = False
    """The model met a limit before it had finished."""

    @property
    def code_blocks(self) -> list[str]:
        """The fenced blocks that are complete, without the drafts of a model that thinks aloud."""
        return [textwrap.dedent(code) for _, code in _BLOCK.findall(_THOUGHTS.sub("", self.text))]


class Model(Protocol):
    @property
    def destination(self) -> str:
        """Where a prompt goes. Tell the user this, and what is in it, before asking."""

    def ask(self, prompt: Prompt, job: Job, seconds: float) -> Reply:
        """Raises ModelError. `seconds` bounds the retries too."""
