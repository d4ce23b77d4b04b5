"""Embedding models: the local default, any other ONNX model, an OpenAI-compatible endpoint, or the caller's own."""

import hashlib
import json
import os
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nightschool.model.errors import ModelUnavailable

Vectors = NDArray[np.float32]

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
_DEFAULT_SHA256 = "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1"
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_MAX_TOKENS = 256  # What MiniLM was trained to read.
_RETRY_SECONDS = 60  # After a failure, callers are told at once instead of each waiting on the network.
_ENDPOINT_BATCH = 32  # The default limit of Hugging Face's text-embeddings-inference, the lowest of the usual servers.

# Some models place all text close together. Taking off the mean of these unrelated lines puts every model's
# "unrelated" near zero, where the default model has it, so that one set of thresholds serves them all.
_UNRELATED = (
    "The train leaves at noon.", "I burnt the rice again.", "Why does this function return null?",
    "Her invoice is overdue.", "Whales migrate in winter.", "Please keep it brief.", "We won the second half.",
    "The roof needs new tiles.", "My knee still hurts.", "Who wrote that symphony?", "Parliament voted on Tuesday.",
    "Thanks, that works!", "Add two eggs and stir.", "The proof uses induction.", "Book a room with a view.",
    "He forgot his umbrella.",
)  # fmt: skip


class Embedder(Protocol):
    """Implement this to bring your own model. Add `remote = False` if text stays on this machine."""

    @property
    def id(self) -> str:
        """Names the model. Vectors are stored under it, and another id has everything embedded again."""

    def embed(self, texts: Sequence[str]) -> ArrayLike:
        """One row for each text."""


class OnnxEmbedder:
    """A sentence-transformer exported to ONNX, with mean pooling."""

    remote = False

    def __init__(self, name: str, weights: Path, tokenizer: Path) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # Its official builds report to their maker by default.
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.id = name
        self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        self._inputs = [node.name for node in self._session.get_inputs()]
        self._tokenizer = Tokenizer.from_file(tokenizer).compile()
        self._truncation = Truncation(_MAX_TOKENS)

    def embed(self, texts: Sequence[str]) -> ArrayLike:
        # A quantised model scales a whole batch together, so a text's vector would depend on its neighbours.
        # One text a run is repeatable, and with a thread for each core it is faster too.
        if len(texts) < 8:
            return [self._embed_one(text) for text in texts]
        with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
            return list(pool.map(self._embed_one, texts))

    def _embed_one(self, text: str) -> Vectors:
        encoding = self._tokenizer.encode(text[: _MAX_TOKENS * 16], padding=None, truncation=self._truncation)
        ids = np.array([encoding.ids], np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        tokens: Vectors = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]
        return np.asarray(tokens.mean(axis=0))


class EndpointEmbedder:
    """An OpenAI-compatible server, named as `https://host/v1#model`. Its key is `NIGHTSCHOOL_EMBEDDER_KEY`."""

    remote = True

    def __init__(self, address: str) -> None:
        self._url, _, self._model = address.partition("#")
        self.id = f"endpoint:{self._model}"

    def embed(self, texts: Sequence[str]) -> ArrayLike:
        from urllib.request import Request, urlopen

        rows = []
        for start in range(0, len(texts), _ENDPOINT_BATCH):
            body = json.dumps({"model": self._model, "input": texts[start : start + _ENDPOINT_BATCH]})
            request = Request(f"{self._url.rstrip('/')}/embeddings", body.encode())
            request.add_header("Content-Type", "application/json")
            if key := os.environ.get("NIGHTSCHOOL_EMBEDDER_KEY"):
                request.add_unredirected_header("Authorization", f"Bearer {key}")
            with urlopen(request, timeout=30) as response:
                rows += sorted(json.load(response)["data"], key=lambda row: row["index"])
        return [row["embedding"] for row in rows]


class Encoder:
    """An embedder as the rest of the package uses it: loaded late, giving unit vectors, failing in one way."""

    def __init__(self, source: Embedder | str | os.PathLike[str]) -> None:
        self._embedder: Embedder | None = None
        self._centre: Vectors | None = None
        self._lock = threading.Lock()
        self._failure = (0.0, "")
        if not isinstance(source, str | os.PathLike):
            self._embedder = source
        elif str(source).startswith(("http://", "https://")):
            self._embedder = EndpointEmbedder(str(source))
        self._source = str(source)
        self.id = self._embedder.id if self._embedder else _model_id(self._source)
        self.remote = bool(getattr(self._embedder, "remote", self._embedder is not None))

    def encode(self, texts: Sequence[str], *, download: bool = True) -> Vectors:
        """Unit vectors, or `ModelUnavailable`. Reads pass `download=False`, so that they never wait for one."""
        retry_at, reason = self._failure
        if time.monotonic() < retry_at:
            raise ModelUnavailable(reason)
        try:
            embedder = self._embedder or self._load(download)
            vectors = _unit(np.asarray(embedder.embed(texts), np.float32).reshape(len(texts), -1))
            if self.id == DEFAULT_MODEL:
                return vectors
            if self._centre is None:
                self._centre = _unit(np.asarray(embedder.embed(_UNRELATED), np.float32)).mean(axis=0)
            return _unit(vectors - self._centre)
        except ModelUnavailable:
            raise
        except Exception as error:  # Only its type is kept: a server's message may quote the text.
            verb = "failed" if self._embedder else "could not be downloaded or loaded"
            reason = f"the embedding model {self.id} {verb} ({type(error).__name__})"
            self._failure = (time.monotonic() + _RETRY_SECONDS, reason)
            raise ModelUnavailable(reason) from None

    def _load(self, download: bool) -> Embedder:
        folder = _folder(self._source)
        if folder is None and not download:
            raise ModelUnavailable(f"the embedding model {self.id} is not downloaded yet")
        with self._lock:
            self._embedder = _open(self.id, folder or _download(self._source))
        return self._embedder


def _unit(vectors: Vectors) -> Vectors:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9))


def _weights(folder: Path) -> Path | None:
    return next((folder / name for name in _WEIGHTS if (folder / name).is_file()), None)


def _model_id(source: str) -> str:
    """A hub model is known by its name, and a folder by its weights, wherever it is moved."""
    weights = _weights(Path(source).expanduser())
    if weights is None:
        return source
    with weights.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    return DEFAULT_MODEL if digest == _DEFAULT_SHA256 else f"onnx:{digest[:16]}"


def _folder(source: str) -> Path | None:
    """Where the model is on this machine. This never asks the network."""
    if _weights(folder := Path(source).expanduser()):
        return folder
    from huggingface_hub.constants import HF_HUB_CACHE

    # The cache's documented layout. The library's own look-up would import its HTTP client at every start.
    repository = Path(HF_HUB_CACHE, f"models--{source.replace('/', '--')}")
    try:
        folder = repository / "snapshots" / (repository / "refs" / "main").read_text()
    except OSError:
        return None
    return folder if (folder / "tokenizer.json").is_file() and _weights(folder) else None


def _download(name: str) -> Path:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    folder = Path(hf_hub_download(name, "tokenizer.json")).parent
    try:
        hf_hub_download(name, _WEIGHTS[0])
    except EntryNotFoundError:
        if name == DEFAULT_MODEL:
            raise
        hf_hub_download(name, _WEIGHTS[1])
    return folder


@cache  # A loaded model never changes, so every database that a process opens shares it.
def _open(name: str, folder: Path) -> Embedder:
    return OnnxEmbedder(name, _weights(folder) or folder, folder / "tokenizer.json")
