"""How each API spells a request and a reply."""

from abc import ABC, abstractmethod
from typing import Any

from stemma.synthesis.models.interface import ModelError, Prompt, Reply

Json = dict[str, Any]

_LEAST_CONTEXT = 4096
_CHARACTERS_A_TOKEN = 3


class Api(ABC):
    title: str
    default_url: str
    path: str
    key_variable: str
    is_hosted = True
    """Whether its default address needs a key."""

    def headers(self, key: str) -> dict[str, str]:
        return {"authorization": f"Bearer {key}"} if key else {}

    @abstractmethod
    def request(self, model: str, prompt: Prompt) -> Json: ...

    def amended(self, request: Json, complaint: str) -> Json | None:
        """The request in another spelling, if the server's complaint asks for one."""
        return None

    @abstractmethod
    def reply(self, answer: Json) -> Reply:
        """Raises LookupError, TypeError or AttributeError for an answer of another shape."""


class Ollama(Api):
    title, key_variable, is_hosted = "Ollama", "OLLAMA_API_KEY", False
    default_url, path = "http://127.0.0.1:11434", "/api/chat"

    def request(self, model: str, prompt: Prompt) -> Json:
        options = {"num_predict": prompt.max_tokens}
        needed = len(prompt.system + prompt.user) // _CHARACTERS_A_TOKEN + prompt.max_tokens
        if needed > _LEAST_CONTEXT:  # Ollama silently drops what does not fit.
            options["num_ctx"] = 1 << needed.bit_length()
        return {"model": model, "messages": _messages(prompt), "stream": False, "options": options}

    def reply(self, answer: Json) -> Reply:
        is_cut_off = answer.get("done_reason") == "length" or not answer["done"]
        return Reply(answer["message"]["content"], is_cut_off)


class OpenAI(Api):
    title, key_variable = "OpenAI-compatible", "OPENAI_API_KEY"
    default_url, path = "https://api.openai.com", "/v1/chat/completions"

    def request(self, model: str, prompt: Prompt) -> Json:
        # Most compatible servers know only this name for the limit, and ignore the newer one.
        return {"model": model, "messages": _messages(prompt), "max_tokens": prompt.max_tokens}

    def amended(self, request: Json, complaint: str) -> Json | None:
        if "max_tokens" not in request or "max_completion_tokens" not in complaint:
            return None
        renamed = {**request, "max_completion_tokens": request["max_tokens"]}
        del renamed["max_tokens"]
        return renamed

    def reply(self, answer: Json) -> Reply:
        choice = answer["choices"][0]
        if choice["message"].get("refusal") or choice.get("finish_reason") == "content_filter":
            raise _declined()
        text = choice["message"].get("content") or ""
        return Reply(text, choice.get("finish_reason") == "length")


class Anthropic(Api):
    title, key_variable = "Anthropic", "ANTHROPIC_API_KEY"
    default_url, path = "https://api.anthropic.com", "/v1/messages"

    def headers(self, key: str) -> dict[str, str]:
        return {"anthropic-version": "2023-06-01"} | ({"x-api-key": key} if key else {})

    def request(self, model: str, prompt: Prompt) -> Json:
        request = {"model": model, "max_tokens": prompt.max_tokens}
        system = {"system": prompt.system} if prompt.system else {}
        return request | system | {"messages": _messages(prompt._replace(system=""))}

    def reply(self, answer: Json) -> Reply:
        if (reason := answer.get("stop_reason")) == "refusal":
            raise _declined()
        text = "".join(block["text"] for block in answer["content"] if block["type"] == "text")
        return Reply(text, reason in ("max_tokens", "model_context_window_exceeded"))


APIS: dict[str, Api] = {"ollama": Ollama(), "openai": OpenAI(), "anthropic": Anthropic()}


def _messages(prompt: Prompt) -> list[Json]:
    turns = {"system": prompt.system, "user": prompt.user}
    return [{"role": role, "content": text} for role, text in turns.items() if text]


def _declined() -> ModelError:
    return ModelError("The model declined to answer.", fix="Try another model.")
