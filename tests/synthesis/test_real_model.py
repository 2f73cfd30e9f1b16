"""A real Ollama on loopback speaks all three protocols. `.ci/install-model` sets it up."""

import os
import socket
import subprocess
import time

import pytest

from stemma.core.job import Job
from stemma.core.settings import ModelSettings
from stemma.synthesis.models import ModelError, Prompt, model_for
from tests.support.programs import program, require

PATIENCE_SECONDS = 300


@pytest.fixture
def ollama(tmp_path, monkeypatch):
    models = os.environ.get("STEMMA_TEST_MODELS")
    require(models, "the model that `.ci/install-model` makes, named by STEMMA_TEST_MODELS")
    for provider in ("OLLAMA", "OPENAI", "ANTHROPIC"):
        monkeypatch.delenv(f"{provider}_API_KEY", raising=False)
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = free.getsockname()
    host = f"127.0.0.1:{address[1]}"
    own = {"OLLAMA_HOST": host, "OLLAMA_MODELS": models, "OLLAMA_NO_CLOUD": "1"}
    env = os.environ | own | {"HOME": str(tmp_path)}
    with subprocess.Popen([program("ollama"), "serve"], env=env) as server:
        try:
            while not is_listening(address):
                assert server.poll() is None
                time.sleep(0.1)
            yield f"http://{host}"
        finally:
            server.terminate()


def is_listening(address):
    with socket.socket() as probe:
        return probe.connect_ex(address) == 0


def test_every_protocol_against_a_real_server(ollama):
    for provider in ("ollama", "openai", "anthropic"):
        model = model_for(ModelSettings(provider, "tiny", ollama))
        question = Prompt("Be brief.", "What is the capital of France?", 200)
        reply = model.ask(question, Job(), PATIENCE_SECONDS)
        assert ("Paris" in reply.text, reply.is_cut_off) == (True, False), (provider, reply)
        reply = model.ask(Prompt("", "Tell a long story.", 2), Job(), PATIENCE_SECONDS)
        assert (bool(reply.text), reply.is_cut_off) == (True, True), (provider, reply)
        with pytest.raises(ModelError, match=r"answered 404: .*absent"):
            model_for(ModelSettings(provider, "absent", ollama)).ask(question, Job(), 60)
