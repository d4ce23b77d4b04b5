"""Any number of natural messages for timing, and stand-in vectors that save embedding them."""

import random
import zlib
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

import numpy as np
from common import Setup, read_lines
from peers import ENCODER

from nightschool.language.embedder import DEFAULT_MODEL, Vectors
from nightschool.language.sentences import sentences

SESSION_LENGTH = 25
START = datetime.fromisoformat("2005-01-01T00:00Z")  # So that the millionth message is still in the past.
EMBEDDED = 3000  # Sentences, whose pairs give nine million stand-in vectors.


class Corpus:
    """Each message is two real sentences, so that the words are natural and hardly any message repeats.

    It is also an embedder. A text's vector is the mean of two real ones, picked by its hash: as costly to search as
    the true one, but unrelated to its words. Queries that are timed go through the real model.
    """

    id, remote = DEFAULT_MODEL, False

    def __init__(self, setup: Setup) -> None:
        chats = [chat for name in ("locomo", "realtalk") for chat in read_lines(setup.data / f"recall/{name}.jsonl")]
        said = [message for chat in chats for message in chat["messages"]]
        self._lines = [(line[:250], message["speaker"]) for message in said for line in sentences(message["text"])]
        self._embedded = setup.size(EMBEDDED, 200)
        self.questions = sorted({question["text"] for chat in chats for question in chat["questions"]})
        random.Random(0).shuffle(self.questions)

    def messages(self, start: int, stop: int) -> Iterator[dict[str, Any]]:
        for number in range(start, stop):
            (first, speaker), (second, _) = random.Random(number).choices(self._lines, k=2)
            place = {"session": str(number // SESSION_LENGTH), "at": START + number * timedelta(minutes=9)}
            yield {"id": str(number), "role": "user", "speaker": speaker, "text": f"{first} {second}", **place}

    def texts(self, start: int, stop: int) -> list[str]:
        return [message["text"] for message in self.messages(start, stop)]

    def embed(self, texts: Sequence[str]) -> Vectors:
        hashes = np.array([zlib.crc32(text.encode()) for text in texts])
        vectors = self._pool[hashes % self._embedded] + self._pool[hashes // self._embedded % self._embedded]
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    @cached_property
    def _pool(self) -> Vectors:
        return ENCODER.encode([line for line, _ in random.Random(0).sample(self._lines, self._embedded)])
