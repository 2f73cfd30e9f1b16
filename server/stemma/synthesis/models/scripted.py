"""A model that says what it was told to, for tests."""

from collections.abc import Iterable

from stemma.core.job import Job
from stemma.synthesis.models.interface import ModelError, Prompt, Reply


class ScriptedModel:
    destination = "a scripted model"

    def __init__(self, script: Iterable[str | Reply | ModelError]) -> None:
        self._script = iter(script)
        self.prompts: list[Prompt] = []

    def ask(self, prompt: Prompt, job: Job, seconds: float) -> Reply:
        job.checkpoint()
        self.prompts.append(prompt)
        line = next(self._script, ModelError("The script has no more replies."))
        if isinstance(line, ModelError):
            raise line
        return Reply(line) if isinstance(line, str) else line
