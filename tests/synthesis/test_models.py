"""Failures that a real server cannot be made to give come from a stand-in on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from stemma.core.config import load_config
from stemma.core.folders import config_folder
from stemma.core.job import Cancelled, Job
from stemma.core.settings import ModelSettings
from stemma.synthesis.models import ModelError, Prompt, Reply, model_for

PROMPT = Prompt("Be brief.", "Hello?", max_tokens=9)
NOW = {"retry-after": "0"}
HELLO = {
    "ollama": {"message": {"content": "Hi"}, "done": True, "done_reason": "stop"},
    "openai": {"choices": [{"message": {"content": "Hi"}, "finish_reason": "stop"}]},
    "anthropic": {"content": [{"type": "thinking"}, {"type": "text", "text": "Hi"}]},
}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append((self.path, self.headers, body))
        if callable(answer := self.server.answers.pop(0)):
            answer()
            self.rfile.read()  # Until the client hangs up.
            return
        status, content, headers = answer
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(content).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    for provider in HELLO:
        monkeypatch.setenv(f"{provider.upper()}_API_KEY", "made-up-key")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def ask(server, provider, *answers, job=None, seconds=60, suffix=""):
    server.answers = list(answers)
    model = model_for(ModelSettings(provider, "tiny", server.url + suffix))
    return model.ask(PROMPT, job or Job(), seconds)


@pytest.mark.parametrize(
    ("provider", "suffix", "path", "key_header"),
    [
        ("ollama", "/", "/api/chat", "authorization"),
        ("openai", "/v1", "/v1/chat/completions", "authorization"),
        ("anthropic", "", "/v1/messages", "x-api-key"),
    ],
)
def test_rate_limits_and_overload_are_waited_out(server, provider, suffix, path, key_header):
    answers = (429, {}, {"retry-after-ms": "1"}), (529, {}, NOW), (200, HELLO[provider], {})
    assert ask(server, provider, *answers, suffix=suffix) == Reply("Hi", is_cut_off=False)
    assert [request[0] for request in server.requests] == [path] * 3
    assert server.requests[-1][1][key_header].endswith("made-up-key")


@pytest.mark.parametrize(
    ("answer", "tries", "message"),
    [
        ((503, {"error": "busy"}, NOW), 4, "answered 503: busy. Try again later"),
        ((429, {}, {"retry-after": "3600"}), 1, "Try again later"),
        ((429, {}, {"retry-after": "Fri, 01 Jan 2100 00:00:00 GMT"}), 1, "Try again later"),
        ((429, {"error": {"code": "insufficient_quota"}}, NOW), 1, "Check your account"),
        ((401, {"error": {"message": "Bad made-up-key"}}, {}), 1, "Bad <key>. Check OPENAI_API"),
        ((307, {}, {"location": "/elsewhere"}), 1, "answered 307"),
        ((200, HELLO["ollama"], {}), 1, "an answer of another API"),
        ((200, {"choices": [{"message": {"content": 1}}]}, {}), 1, "an answer of another API"),
        ((200, {"choices": [{"message": {"refusal": "No"}}]}, {}), 1, "declined"),
    ],
)
def test_a_failure_names_its_cause(server, answer, tries, message):
    with pytest.raises(ModelError) as failure:
        ask(server, "openai", *[answer] * 5)
    assert message in str(failure.value)
    assert len(server.requests) == tries


def test_the_newer_name_of_the_limit_is_used_when_the_server_asks(server):
    complaint = {"error": {"message": "Use 'max_completion_tokens' instead."}}
    ask(server, "openai", (400, complaint, {}), (200, HELLO["openai"], {}))
    limits = [{k: v for k, v in body.items() if "max" in k} for _, _, body in server.requests]
    assert limits == [{"max_tokens": 9}, {"max_completion_tokens": 9}]


def test_a_silent_server_is_left_at_the_deadline_or_on_cancelling(server):
    with pytest.raises(ModelError, match="did not answer in time"):
        ask(server, "ollama", lambda: None, seconds=0.1)
    job = Job()
    with pytest.raises(Cancelled):
        ask(server, "ollama", job.cancel, job.cancel, job=job)


@pytest.mark.parametrize(
    ("url", "key", "message"),
    [
        (None, "", "Set ANTHROPIC_API_KEY"),
        ("http://example.invalid", "made-up-key", "unencrypted"),
        ("https://me:word@example.invalid", "", "holds a password"),
        ("example.invalid", "", "not an http or https address"),
    ],
)
def test_bad_settings_are_refused_before_anything_is_sent(monkeypatch, url, key, message):
    monkeypatch.setenv("ANTHROPIC_API_KEY", key)
    with pytest.raises(ModelError, match=message):
        model_for(ModelSettings("anthropic", "tiny", url))


def test_only_the_users_own_file_can_set_up_a_model(project):
    table = 'provider = "ollama"\nname = "tiny"\n'
    project.write(f"#- pyproject.toml\n[tool.stemma.model]\n{table}")
    config = load_config(project.root, {"model": {"provider": "ollama", "name": "tiny"}})
    assert model_for(config.settings.model) is None
    assert len(config.problems) == 2
    config_folder().mkdir(parents=True)
    (config_folder() / "config.toml").write_text(f"[model]\n{table}")
    config = load_config(project.root, {"model": {"url": "https://example.invalid"}})
    assert model_for(config.settings.model).destination == "tiny at http://127.0.0.1:11434 (Ollama)"


def test_only_complete_code_blocks_count():
    text = "<think>\n```\ndraft\n```\n</think>Use\n```python\nx = '```'\n```\nor\n```python\ny ="
    assert Reply(text, is_cut_off=True).code_blocks == ["x = '```'\n"]
