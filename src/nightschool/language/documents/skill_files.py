"""Reads and writes skills as Markdown with YAML front matter, and keeps learned text from granting anything."""

import re
from collections.abc import Collection, Sequence
from difflib import unified_diff
from pathlib import Path
from typing import Any

import yaml
from pydantic_core import to_jsonable_python

from nightschool.language.sanitise import inert
from nightschool.language.secrets import redact_value
from nightschool.model.base import map_strings, storable
from nightschool.model.errors import InvalidInput
from nightschool.model.skills import SkillFile

FILE = "SKILL.md"
_LEARNED = "## Learned from use"
_MAX_BYTES, _MAX_FRONT_MATTER = 200_000, 20_000  # A skill goes into a prompt whole.
_PARTS = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$(.*)", re.DOTALL | re.MULTILINE)
_RUNS_A_COMMAND = re.compile(r"!(?=`)|(?<=```)!")


def find_files(path: Path) -> list[Path]:
    """Each `SKILL.md` below a folder, and the single files at its top. Other Markdown is a skill's own reference."""
    if not path.exists():
        raise InvalidInput(f"cannot read {path}: there is no such file or folder")
    if path.is_file() or (path / FILE).is_file():
        return [path if path.is_file() else path / FILE]
    single = (file for file in path.glob("*.md") if file.stem.lower() != "readme")
    return sorted({*single, *path.glob(f"*/{FILE}"), *path.rglob(FILE)})  # Only `glob` follows a linked folder.


def read_file(path: Path) -> SkillFile:
    try:
        if not path.is_file() or path.stat().st_size > _MAX_BYTES:
            raise InvalidInput(f"a skill is a regular file of at most {_MAX_BYTES:,} bytes")
        text = path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise InvalidInput(getattr(error, "strerror", "it is not UTF-8 text")) from None
    return parse(text, path.absolute().parent.name if path.name == FILE else path.stem)


def parse(text: str, default_name: str) -> SkillFile:
    """With its secrets redacted."""
    parts = _PARTS.match(text)
    if not parts or len(parts[1]) > _MAX_FRONT_MATTER:
        raise InvalidInput("a skill starts with short YAML front matter, between two lines of ---")
    fields = redact_value(map_strings(_front_matter(parts[1]), storable))
    name, description = fields.pop("name", None) or default_name, fields.pop("description", None)
    return SkillFile.of(
        name=re.sub(r"[ _]+", "-", str(name).strip().lower()),
        description=" ".join(description.split()) if isinstance(description, str) else description,
        body=redact_value(storable(parts[2].strip())),
        front_matter=fields,
    )


def _front_matter(source: str) -> dict[str, Any]:
    try:
        if any(isinstance(token, yaml.AliasToken) for token in yaml.scan(source)):  # A few can expand to gigabytes.
            raise InvalidInput("the front matter may not use YAML aliases")
        fields = to_jsonable_python(yaml.safe_load(source), inf_nan_mode="strings")
    except InvalidInput:
        raise
    except Exception as error:  # A bad tag or date raises anything, and the message may quote a secret.
        mark = getattr(error, "problem_mark", None)
        raise InvalidInput(f"the front matter is not valid YAML{f' (line {mark.line + 2})' if mark else ''}") from None
    if not isinstance(fields, dict):
        raise InvalidInput("the front matter needs a name and a description, each as `key: value`")
    return fields


def render(skill: SkillFile) -> str:
    fields = {"name": skill.name, "description": skill.description, **skill.front_matter}
    front = yaml.safe_dump(fields, sort_keys=False, allow_unicode=True, width=_MAX_FRONT_MATTER)
    return f"---\n{front}---\n\n{skill.body}\n"


def diff(old: SkillFile | None, new: SkillFile) -> str:
    before, path = render(old).split("\n")[:-1] if old else [], f"{new.name}/{FILE}"
    after = render(new).split("\n")[:-1]
    return "\n".join(unified_diff(before, after, f"a/{path}" if old else "/dev/null", f"b/{path}", lineterm=""))


def harmless(text: str) -> str:
    """One line, so it opens no front matter, and with no mark that makes a coding agent run a command."""
    return _RUNS_A_COMMAND.sub(".", inert(text)).strip()


def with_lessons(body: str, lessons: Sequence[str]) -> str:
    if not lessons:
        return body
    joint = "" if f"\n{body}".rpartition("\n#")[2].startswith(_LEARNED[1:]) else f"\n\n{_LEARNED}\n"
    return "\n".join([body + joint, *map(_line, lessons)]).strip()


def without_lessons(body: str, lessons: Collection[str]) -> str:
    """A body that was written out, as it was before these were added."""
    start, heading, rest = body.partition(_LEARNED)
    added = set(map(_line, lessons))
    rest = "\n".join(line for line in rest.split("\n") if line not in added)
    return (start + heading + rest if rest.strip() else start).strip()


def _line(lesson: str) -> str:
    return f"- {harmless(lesson)}"
