"""Edits somebody else's JSON file, so that taking the edits back leaves what was there."""

import json
import re
from pathlib import Path
from typing import Any

from nightschool.model.errors import InvalidInput
from nightschool.store.files import read_exactly

Keys = list[str]


class JsonFile:
    """Edited in memory. `kept` lists what looks like ours or like our leavings, but was there before we came."""

    def __init__(self, path: Path, kept: list[Keys]) -> None:
        self.path, self.kept, self.text = path, kept, read_exactly(path)
        try:
            self._before, self.root = (json.loads(self.text.strip().encode() or b"{}") for _ in range(2))
        except (ValueError, RecursionError):
            raise InvalidInput(f"{path} is not valid JSON: mend it, and try again") from None

    def open(self, keys: Keys, kind: type, *, create: bool) -> Any:
        """The list or object under these keys."""
        node: Any = self.root
        kinds: list[Any] = [*[dict] * len(keys), kind]
        for depth, wanted in enumerate(kinds):
            if not isinstance(node, wanted):
                raise InvalidInput(f"{self.path}: {'.'.join(keys[:depth]) or 'the file'} has the wrong type")
            if create and self.text and find(self._before, keys[:depth]) in ({}, []):
                self.keep(keys[:depth])
            if depth < len(keys):
                node = (node.setdefault if create else node.get)(keys[depth], kinds[depth + 1]())
        return node

    def keep(self, keys: Keys) -> None:
        if keys not in self.kept:
            self.kept.append(keys)

    def prune(self, keys: Keys) -> None:
        """Remove the list or object under these keys if it is empty, and likewise those that hold it."""
        for depth in range(len(keys), 0, -1):
            if find(self.root, keys[:depth]) in ({}, []) and keys[:depth] not in self.kept:
                del find(self.root, keys[: depth - 1])[keys[depth - 1]]

    def written(self) -> str:
        """With the indentation and line endings that it had. Empty if the file is to go."""
        if self.root == self._before:
            return self.text
        if not self.root and [] not in self.kept:
            return ""
        indent = found[1] if (found := re.search(r"\n([ \t]+)", self.text)) else None if self._before else 2
        text = json.dumps(self.root, indent=indent, ensure_ascii=False)
        text = text.encode(errors="backslashreplace").decode()  # Half a surrogate pair stays an escape.
        text += "\n" * (not self.text or self.text.endswith("\n"))
        return text.replace("\n", "\r\n") if "\r\n" in self.text else text


def find(node: Any, keys: Keys) -> Any:
    for key in keys:
        node = node.get(key) if isinstance(node, dict) else None
    return node
