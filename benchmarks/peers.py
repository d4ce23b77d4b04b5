"""The peers of search, each with the same embedding model and its telemetry off. A class's docstring is its settings.

Each imports its library when it is opened, so that a process that is timed pays for one peer alone.
"""

import os
import warnings
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from nightschool.language.embedder import DEFAULT_MODEL, Encoder, Vectors

os.environ.update(MEM0_TELEMETRY="False", ANONYMIZED_TELEMETRY="False", ORT_DISABLE_TELEMETRY="1")
os.environ.setdefault("LANCEDB_LOG", "error")  # It would log two deprecation notices for each hybrid search.
warnings.filterwarnings("ignore", "Payload indexes have no effect")  # mem0 asks local Qdrant for them.

ENCODER = Encoder(DEFAULT_MODEL)
DIMENSIONS, LIMIT = 384, 10
# For `fresh_process`, with the peer's name, its folder and a query.
SEARCH_ONCE = "import pathlib, peers; getattr(peers, args[0])(pathlib.Path(args[1])).search(args[2])"


class LanceDB:
    """Hybrid search with its defaults: stemmed BM25 and vectors, joined by rank fusion. An IVF index when timed."""

    name = "LanceDB"

    def __init__(self, folder: Path) -> None:
        import lancedb  # It reports to nobody unless its OpenTelemetry export is switched on.

        self._database = lancedb.connect(folder)
        if self._database.list_tables().tables:
            self._table = self._database.open_table("messages")

    def load(self, ids: Sequence[str], texts: Sequence[str], vectors: Vectors) -> None:
        from lancedb.index import FTS

        self._table = self._database.create_table("messages", self._rows(ids, texts, vectors))
        self._table.create_index("text", config=FTS())

    def index_vectors(self) -> None:
        """Makes its search approximate, and faster."""
        from lancedb.index import IvfSq

        self._table.create_index("vector", config=IvfSq())

    def add(self, *texts: str) -> None:
        self._table.add(self._rows(texts, texts, ENCODER.encode(texts)))

    def search(self, query: str) -> list[str]:
        """The ids of the best. Every peer fetches their texts too, as we do."""
        hybrid = self._table.search(query_type="hybrid").vector(ENCODER.encode([query])[0]).text(query)
        return hybrid.select(["id", "text"]).limit(LIMIT).to_arrow()["id"].to_pylist()

    @staticmethod
    def _rows(ids: Sequence[str], texts: Sequence[str], vectors: Vectors) -> object:
        import pyarrow as pa

        column = pa.FixedSizeListArray.from_arrays(vectors.ravel(), DIMENSIONS)
        return pa.table({"id": ids, "text": texts, "vector": column})


class Chroma:
    """A persistent client with its default HNSW index, by cosine. It searches by vectors alone."""

    name = "Chroma"

    def __init__(self, folder: Path) -> None:
        import chromadb

        self._client = chromadb.PersistentClient(folder, chromadb.Settings(anonymized_telemetry=False))
        self._collection = self._client.get_or_create_collection(
            "messages", configuration={"hnsw": {"space": "cosine"}}, embedding_function=None
        )

    def load(self, ids: Sequence[str], texts: Sequence[str], vectors: Vectors) -> None:
        most = self._client.get_max_batch_size()
        for batch in (slice(start, start + most) for start in range(0, len(ids), most)):
            self._collection.add(ids[batch], vectors[batch], documents=texts[batch])

    def search(self, query: str) -> list[str]:
        return self._collection.query(ENCODER.encode([query]), n_results=LIMIT, include=["documents"])["ids"][0]


class Mem0:
    """`infer=False` on local Qdrant, with BM25 and spaCy on. It links entities only when a language model infers."""

    name = "mem0"

    def __init__(self, folder: Path) -> None:
        version("en_core_web_sm")  # Fails here if it is missing, where mem0 would go and download it.
        os.environ["MEM0_DIR"] = str(folder)
        from fastembed import SparseTextEmbedding
        from mem0 import Memory
        from spacy.lang.en.stop_words import STOP_WORDS

        folder.mkdir(exist_ok=True)
        (folder / "english.txt").write_text("\n".join(STOP_WORDS), encoding="utf-8")
        store = {"path": str(folder / "qdrant"), "embedding_model_dims": DIMENSIONS, "on_disk": True}
        unused = {"provider": "openai", "config": {"api_key": "unused"}}  # It must be given both, and calls neither.
        self._memory = Memory.from_config(
            {"vector_store": {"provider": "qdrant", "config": store}, "llm": unused, "embedder": unused}
            | {"history_db_path": str(folder / "history.db")}
        )
        self._memory.embedding_model = self
        self._memory.vector_store._bm25_encoder = SparseTextEmbedding("Qdrant/bm25", specific_model_path=str(folder))
        self._known: dict[str, Vectors] = {}
        self._ids: dict[str, str] = {}

    def embed(self, text: str, _action: str) -> list[float]:
        return (self._known[text] if text in self._known else ENCODER.encode([text])[0]).tolist()

    def embed_batch(self, texts: Sequence[str], action: str) -> list[list[float]]:
        return [self.embed(text, action) for text in texts]

    def load(self, ids: Sequence[str], texts: Sequence[str], vectors: Vectors) -> None:
        self._known = dict(zip(texts, vectors, strict=True))
        self._ids.update(zip(self.add(*texts), ids, strict=True))
        self._check_signals(sorted(texts, key=len)[len(texts) // 2])

    def add(self, *texts: str) -> list[str]:
        added = self._memory.add([{"role": "user", "content": text} for text in texts], user_id="u", infer=False)
        return [one["id"] for one in added["results"]]

    def search(self, query: str) -> list[str | None]:
        return [self._ids.get(hit["id"]) for hit in self._hits(query)]

    def close(self) -> None:
        """Local Qdrant lets one process in at a time."""
        self._memory.vector_store.client.close()

    def _hits(self, query: str, *, explain: bool = False) -> list[dict]:
        return self._memory.search(query, top_k=LIMIT, filters={"user_id": "u"}, explain=explain)["results"]

    def _check_signals(self, text: str) -> None:
        """When a signal fails, mem0 goes on without it."""
        from mem0.utils.entity_extraction import extract_entities
        from mem0.utils.lemmatization import lemmatize_for_bm25

        by_words = any(hit["score_details"]["bm25_score"] for hit in self._hits(text, explain=True))
        if not (by_words and lemmatize_for_bm25("the mice") == "mouse" and extract_entities("We met Ada Lovelace.")):
            raise SystemExit("mem0 is running without BM25 or spaCy")
