"""The models that turn text into vectors. Only `download` uses the network."""

import hashlib
import os
import re
import shutil
import tempfile
import threading
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from stemma.core.errors import StemmaError
from stemma.core.extras import require_extra
from stemma.core.folders import cache_folder
from stemma.core.text import one_line

Embedder = Callable[[Sequence[str]], list[list[float]]]
"""Gives a unit vector for each text."""

_ONNX_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
_ONNX_WEIGHTS, _ONNX_TOKENIZER = "onnx/model_quantized.onnx", "tokenizer.json"
_MOST_TOKENS = 128
_loading = threading.Lock()


class EmbeddingModel(NamedTuple):
    name: str | None
    """A model or folder of sentence-transformers. None is all-MiniLM-L6-v2 through ONNX."""

    @property
    def label(self) -> str:
        return self.name or _ONNX_REPOSITORY

    @property
    def key(self) -> str:
        """Vectors with the same key can be compared."""
        return hashlib.sha256(repr(self.name).encode()).hexdigest()[:12]

    @property
    def folder(self) -> Path:
        readable = re.sub(r"[^\w.-]+", "-", self.label)[-60:]
        return cache_folder() / "models" / f"{readable}-{self.key}"

    @property
    def is_downloaded(self) -> bool:
        return self.folder.is_dir()

    def download(self) -> None:
        """The folder appears whole or not at all."""
        self._prepare()
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        scratch = Path(tempfile.mkdtemp(dir=self.folder.parent, prefix="partial-"))
        try:
            _fetch(self.name, scratch)
            scratch.rename(self.folder)
        except Exception as error:
            if not self.is_downloaded:  # Else another process was first.
                raise StemmaError(
                    f"The model {self.label} could not be fetched ({one_line(str(error), 200)}).",
                    fix="Check the network and `search.model`. Search by words still works.",
                ) from None
        finally:
            shutil.rmtree(scratch, ignore_errors=True)

    def load(self) -> Embedder:
        self._prepare()
        if not self.is_downloaded:
            raise StemmaError(
                f"The model {self.label} is not downloaded.",
                fix="`stemma search --index` fetches it, and then search goes by meaning too.",
            )
        try:
            with _loading:
                return (_with_torch if self.name else _with_onnx)(self.folder)
        except Exception as error:
            raise StemmaError(
                f"The model {self.label} does not load ({one_line(str(error), 200)}).",
                fix=f"Delete {self.folder} and run `stemma search --index`.",
            ) from None

    def require_extras(self) -> None:
        if self.name:
            require_extra("sentence-transformers")
        require_extra("search")

    def _prepare(self) -> None:
        self.require_extras()
        os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
        os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")


def _fetch(name: str | None, folder: Path) -> None:
    if name:
        from sentence_transformers import SentenceTransformer

        # A name must not be taken for a folder of the project that happens to be so called.
        place = os.path.expanduser(name)
        if os.path.exists(place) and not os.path.isabs(place):
            raise ValueError("there is a folder of that name here; give a folder's whole path")
        SentenceTransformer(place, device="cpu").save(str(folder), create_model_card=False)
    else:
        from huggingface_hub import hf_hub_download

        for file in (_ONNX_TOKENIZER, _ONNX_WEIGHTS):
            hf_hub_download(_ONNX_REPOSITORY, file, local_dir=folder)


@cache
def _with_onnx(folder: Path) -> Embedder:
    import numpy as np
    import onnxruntime
    from tokenizers import Tokenizer

    onnxruntime.disable_telemetry_events()
    tokenizer = Tokenizer.from_file(str(folder / _ONNX_TOKENIZER))
    tokenizer.no_padding()
    tokenizer.enable_truncation(_MOST_TOKENS)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = max(1, min(4, (os.cpu_count() or 1) // 2))
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = onnxruntime.InferenceSession(
        str(folder / _ONNX_WEIGHTS), options, providers=["CPUExecutionProvider"]
    )

    # One at a time: with quantized weights, a vector would depend on the rest of its batch.
    def embed(text: str) -> list[float]:
        ids = np.array([tokenizer.encode(text).ids], dtype=np.int64)
        masks = {"attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean = session.run(None, {"input_ids": ids, **masks})[0][0].mean(axis=0)
        vector: list[float] = (mean / np.linalg.norm(mean)).tolist()
        return vector

    return lambda texts: [embed(text) for text in texts]


@cache
def _with_torch(folder: Path) -> Embedder:
    from sentence_transformers import SentenceTransformer

    model, in_use = SentenceTransformer(str(folder), local_files_only=True), threading.Lock()

    def embed(texts: Sequence[str]) -> list[list[float]]:
        with in_use:  # Its tokenizer changes itself at each call.
            found = model.encode(list(texts), normalize_embeddings=True, show_progress_bar=False)
        vectors: list[list[float]] = found.tolist()
        return vectors

    return embed
