"""Writing a file so that nobody sees half of it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from stat import S_IMODE
from tempfile import TemporaryDirectory

PRIVATE = 0o600


@contextmanager
def replacing(path: Path, mode: int = PRIVATE) -> Iterator[Path]:
    """An empty file that takes this one's place when the block ends. If the block fails, the old file stays."""
    with TemporaryDirectory(dir=path.parent, prefix=".writing-") as folder:
        scratch = Path(folder, path.name)
        scratch.touch(mode=PRIVATE)
        yield scratch
        scratch.chmod(mode)
        scratch.replace(path)


def write_atomically(path: Path, pieces: Iterable[str], mode: int = PRIVATE) -> None:
    """By default only its owner can read it."""
    with (
        replacing(path, mode) as scratch,
        scratch.open("w", encoding="utf-8", errors="surrogateescape", newline="\n") as file,
    ):
        file.writelines(pieces)


def read_exactly(path: Path) -> str:
    """Text that is written back as the same bytes, whatever its line endings and encoding. Empty if there is none."""
    return path.read_bytes().decode(errors="surrogateescape") if path.is_file() else ""


def replace_file(path: Path, text: str) -> bool:
    """Only if it differs, so that editors and version control see no needless change. It keeps its permissions."""
    if read_exactly(path) == text:
        return False
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, [text], S_IMODE(path.stat().st_mode) if path.is_file() else PRIVATE)
    return True
