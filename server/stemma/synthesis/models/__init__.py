"""Language models behind one small interface. They are off unless the user sets one up."""

from stemma.core.settings import ModelSettings
from stemma.synthesis.models.interface import Model, ModelError, Prompt, Reply
from stemma.synthesis.models.scripted import ScriptedModel

__all__ = ["Model", "ModelError", "Prompt", "Reply", "ScriptedModel", "model_for"]


def model_for(settings: ModelSettings | None) -> Model | None:
    """Contacts nothing yet."""
    if settings is None:
        return None
    from stemma.synthesis.models.client import HttpModel

    return HttpModel(settings)
