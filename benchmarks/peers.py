"""The peer that search is measured against, given the same embedding model."""

import os
from collections.abc import Sequence
from pathlib import Path

os.environ.setdefault("LANCEDB_LOG", "error")  # It would log two deprecation notices for each hybrid search.

import lancedb  # It reports to nobody unless its OpenTelemetry export is switched on.
import pyarrow as pa
from lancedb.index import FTS, IvfSq

from nightschool.language.embedder import DEFAULT_MODEL, Encoder, Vectors

ENCODER = Encoder(DEFAULT_MODEL)


class LanceDB:
    """Hybrid search with its defaults: stemmed BM25 and vectors, joined by rank fusion."""

    def __init__(self, folder: Path) -> None:
        self._database = lancedb.connect(folder)
        if self._database.list_tables().tables:
            self._table = self._database.open_table("messages")

    def load(self, ids: Sequence[str], texts: Sequence[str], vectors: Vectors) -> None:
        self._table = self._database.create_table("messages", _rows(ids, texts, vectors), mode="overwrite")
        self._table.create_index("text", config=FTS())

    def index_vectors(self) -> None:
        """Makes its search approximate, and faster."""
        self._table.create_index("vector", config=IvfSq())

    def add(self, text: str) -> None:
        self._table.add(_rows([text], [text], ENCODER.encode([text])))

    def search(self, query: str) -> list[str]:
        """The ids of the top 10. Their texts are fetched too, as ours are."""
        hybrid = self._table.search(query_type="hybrid").vector(ENCODER.encode([query])[0]).text(query)
        return hybrid.select(["id", "text"]).limit(10).to_arrow()["id"].to_pylist()


def _rows(ids: Sequence[str], texts: Sequence[str], vectors: Vectors) -> pa.Table:
    column = pa.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1])
    return pa.table({"id": ids, "text": texts, "vector": column})
