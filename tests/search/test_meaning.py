"""Search with the real model by both routes, and the real Chroma, embedded and as a server."""

import os
import random
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx
import pytest

from stemma.core.extras import has_extra
from stemma.core.folders import cache_folder, config_folder
from stemma.core.job import Cancelled, Job
from stemma.features.search.indexing import EVERYTHING, embed, meaning_of
from stemma.search.models import EmbeddingModel
from stemma.store.vectors import open_vectors
from tests.support.programs import require

pytestmark = pytest.mark.xdist_group("meaning")

PATIENCE_SECONDS = 120
SHOP = """
    #- shop.py
    def delete_account(user):
        database.remove(user)

    def send_email(address, body):
        smtp.deliver(address, body)

    def resize_image(picture, width):
        return picture.scale(width)
    #- docs/adr/0001-cents.md
    # 1. Keep prices as integer cents

    Status: accepted
"""
WRITER = """
import random, sys
from pathlib import Path
from stemma.store.vectors import open_vectors

store = open_vectors(Path(sys.argv[1]), None)
for batch in range(int(sys.argv[3])):
    names = [f"{sys.argv[2]}-{batch}-{number}" for number in range(100)]
    vectors = {n: [r.gauss(0, 1) for _ in range(8)] for n in names for r in [random.Random(n)]}
    store.add("shared", vectors)
    print(*names, flush=True)
"""


@pytest.fixture(autouse=True)
def extra():
    require(has_extra("search"), "the `search` extra")


@pytest.fixture(scope="module")
def downloaded(tmp_path_factory):
    require(has_extra("search"), "the `search` extra")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("STEMMA_CACHE_DIR", str(tmp_path_factory.mktemp("models")))
        EmbeddingModel(None).download()
        return EmbeddingModel(None).folder


@pytest.fixture
def model(downloaded):
    shutil.copytree(downloaded, EmbeddingModel(None).folder, copy_function=os.link)


@pytest.fixture
def chroma(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [Path(sys.executable).with_name("chroma"), "run", "--path", tmp_path / "chroma"]
    command += ["--host", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as server:
        try:
            url, deadline = f"http://127.0.0.1:{port}", time.monotonic() + PATIENCE_SECONDS
            while not answers(f"{url}/api/v2/heartbeat"):
                assert server.poll() is None and time.monotonic() < deadline
                time.sleep(0.1)
            yield server, url
        finally:
            server.kill()


def answers(url):
    try:
        return httpx.get(url).is_success
    except httpx.TransportError:
        return False


def configure(text):
    config_folder().mkdir(parents=True)
    (config_folder() / "config.toml").write_text(f"[search]\n{text}\n")


def best(project, text):
    answer = project.stemma_json("search", text)
    assert answer["vectors"] and not answer["notices"], answer
    return answer["results"][0]["target"]


def test_nothing_is_downloaded_unasked(project):
    answer = project.write(SHOP).stemma_json("search", "email")
    assert answer["results"] and not answer["vectors"]
    assert "`stemma search --index`" in answer["notices"][0]
    assert not (cache_folder() / "models").exists()


def test_meaning_finds_what_shares_no_word(project, model):
    project.write("#- .env\nCHROMA_API_IMPL=not.a.module\n")
    commit = project.commit("Retry when the network times out", SHOP)
    assert project.stemma_json("search", "--index") == {"embedded": 5}
    assert best(project, "shrink a photo") == "shop.py::resize_image"
    assert best(project, "how is money stored") == "ADR-0001"
    assert best(project, "flaky internet connection") == commit

    project.write("#- pets.py\ndef feed_dog(bowl): ...\n")
    (project.root / "shop.py").rename(project.root / "moved.py")
    assert project.stemma_json("search", "--index") == {"embedded": 1}
    project.write("#- sky.py\ndef forecast_rain(clouds): ...\n")
    assert best(project, "weather") == "sky.py::forecast_rain"


def test_embedding_goes_on_where_it_was_stopped(project, model, monkeypatch):
    monkeypatch.setattr("stemma.search.meaning._BATCH", 1)
    snapshot = project.write(SHOP).snapshot()
    job = Job(lambda message, done, _: (message, done) == ("Embedding", 2) and job.cancel())
    with pytest.raises(Cancelled):
        embed(snapshot, meaning_of(snapshot, snapshot.settings.search), EVERYTHING, job)
    assert project.stemma_json("search", "--index") == {"embedded": 1}


def test_damaged_vectors_are_made_again(project, model):
    project.write(SHOP).stemma("search", "--index")
    (folder,) = (cache_folder() / "vectors").iterdir()
    (folder / "chroma/chroma.sqlite3").write_bytes(b"rubbish" * 1000)
    (folder / "generation").write_text("1000")
    answer = project.stemma_json("search", "email")
    assert answer["results"] and "damaged" in answer["notices"][0]
    assert best(project, "shrink a photo") == "shop.py::resize_image"


def test_a_reader_sees_all_that_rival_writers_stored_though_one_is_killed(project):
    reader = open_vectors(project.root, None)
    reader.add("shared", {"first": [1.0] * 8})
    assert list(reader.nearest("shared", [1.0] * 8, 5)) == ["first"]
    writers = [
        subprocess.Popen(
            [sys.executable, "-c", WRITER, project.root, name, batches],
            stdout=subprocess.PIPE,
            text=True,
        )
        for name, batches in (("killed", "40"), ("a", "6"), ("b", "6"))
    ]
    stored = writers[0].stdout.readline().split()
    writers[0].kill()
    stored += [name for writer in writers for name in writer.communicate()[0].split()]
    assert [writer.returncode for writer in writers[1:]] == [0, 0]
    assert len(stored) >= 1300 and reader.digests("shared") >= set(stored)
    for name in stored[::25]:
        numbers = random.Random(name)
        assert name in reader.nearest("shared", [numbers.gauss(0, 1) for _ in range(8)], 3)


def test_clones_share_a_server_and_outlive_it(project, model, chroma, tmp_path):
    server, url = chroma
    configure(f'chroma = "{url}"')
    assert project.write(SHOP).stemma_json("search", "--index") == {"embedded": 4}
    clone = type(project)(tmp_path.resolve() / "elsewhere" / project.root.name).write(SHOP)
    assert clone.stemma_json("search", "--index") == {"embedded": 0}
    assert best(clone, "shrink a photo") == "shop.py::resize_image"
    assert not (cache_folder() / "vectors").exists()

    server.kill()
    server.wait()
    answer = project.stemma_json("search", "email")
    assert answer["results"][0]["target"] == "shop.py::send_email"
    assert f"The Chroma server at {url} cannot be used" in answer["notices"][0]


def test_a_model_of_sentence_transformers(project):
    require(has_extra("sentence-transformers"), "the `sentence-transformers` extra")
    configure('model = "sentence-transformers/all-MiniLM-L6-v2"')
    result = project.write(SHOP).stemma("search", "--index")
    assert result.exit_code == 0 and "Fetching sentence-transformers/" in result.stderr
    assert best(project, "shrink a photo") == "shop.py::resize_image"


async def test_the_server_embeds_in_the_background(project, model, editor):
    many = "".join(f"def step_{number}(): ...\n" for number in range(150))
    project.write(SHOP).write(f"#- steps.py\n{many}")
    await editor.open("shop.py")
    reports = editor.client.progress_reports.values()
    await editor.until(
        lambda: any(r[0].title == "Embedding" and r[-1].kind == "end" for r in reports if r)
    )
    answer = await editor.execute("stemma.search", "shop.py", "def", text="shrink a photo")
    assert (answer["results"][0]["target"], answer["notices"]) == ("shop.py::resize_image", [])
