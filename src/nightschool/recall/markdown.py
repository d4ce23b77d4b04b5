"""Writes `.nightschool/MEMORY.md` in each folder that the operator has set: a readable view of one scope."""

import re
from collections import defaultdict
from pathlib import Path

from nightschool.language.sanitise import printable
from nightschool.model.memories import Memory
from nightschool.store import memories, settings
from nightschool.store.files import write_atomically
from nightschool.workspace import Workspace

_HEAD = (
    "# Memory\n\nNightschool rewrites this file. To change it, use `nightschool remember` or `nightschool memories`.\n"
)
_MARKUP = re.compile(r"[\\`*_\[\]<>&|~!#@$]")


def write_views(space: Workspace) -> int:
    """Returns how many files changed. Private memories are left out."""
    with space.transaction() as tx:
        if not settings.stored(tx, name="folder"):
            return 0
    # Under the write lock, or a slow writer could put back what an erase has just taken out.
    with space.transaction(write=True) as tx:
        folders = defaultdict(list)
        for scope, _, folder in settings.stored(tx, name="folder"):
            folders[Path(folder)].append(scope)
        zone = settings.read(tx).zone
        changed = 0
        for folder, scopes in folders.items():
            kinds: defaultdict[str, list[Memory]] = defaultdict(list)
            for memory in memories.listed(tx, status=["active"], scope=scopes):
                if not memory.private:
                    kinds[memory.kind].append(memory)
            sections = (
                f"\n## {kind.capitalize()}\n\n"
                + "".join(f"- {m.at.astimezone(zone):%Y-%m-%d}: {escape(m.text)}\n" for m in found)
                for kind, found in sorted(kinds.items())
            )
            changed += replace_file(folder / ".nightschool" / "MEMORY.md", _HEAD + "".join(sections))
        return changed


def escape(text: str) -> str:
    """One line that renders as the text it is, with no link, image or HTML."""
    return _MARKUP.sub(lambda mark: "&lt;" if mark[0] == "<" else f"\\{mark[0]}", printable(text))


def replace_file(path: Path, text: str) -> bool:
    """Only if it differs, so that editors and version control see no needless change."""
    if path.is_file() and path.read_bytes() == text.encode():
        return False
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, [text])
    return True
