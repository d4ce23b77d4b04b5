"""Names the project that a folder belongs to. Hooks call this on every prompt, so it starts no process."""

from contextlib import suppress
from pathlib import Path, PureWindowsPath


def project_scope(folder: str | Path) -> str:
    """`project:` and the repository's main worktree, or the folder itself if it is not here or in no repository."""
    path = Path(folder)
    with suppress(OSError, ValueError):
        path = path.resolve(strict=True)
        root = next((parent for parent in (path, *path.parents) if (parent / ".git").exists()), None)
        return f"project:{_main_worktree(root) if root else path}"
    # A folder that was recorded on Windows looks relative elsewhere.
    return f"project:{path if PureWindowsPath(folder).anchor else path.absolute()}"


def _main_worktree(root: Path) -> Path:
    """A linked worktree's `.git` is a file, naming a folder whose `commondir` file names the shared `.git`."""
    try:
        own = root / (root / ".git").read_text("utf-8").removeprefix("gitdir:").strip()
        shared = (own / (own / "commondir").read_text("utf-8").strip()).resolve()
    except OSError:  # The main worktree itself, or a submodule, which is a project of its own.
        return root
    return shared.parent if shared.name == ".git" else shared
