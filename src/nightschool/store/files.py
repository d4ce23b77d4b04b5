"""Writing a file so that nobody sees half of it."""

from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory


def write_atomically(path: Path, pieces: Iterable[str]) -> None:
    """Only its owner can read it. If writing fails, the old file stays."""
    with TemporaryDirectory(dir=path.parent, prefix=".writing-") as folder:
        scratch = Path(folder, path.name)
        scratch.touch(mode=0o600)
        with scratch.open("w", encoding="utf-8", newline="\n") as file:
            file.writelines(pieces)
        scratch.replace(path)
