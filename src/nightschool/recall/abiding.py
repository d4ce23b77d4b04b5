"""The few memories that bear on every request in their own scope, though no request's words resemble them."""

import re

from nightschool.model.memories import STATED, Memory

_CONVENTION = re.compile(
    r"\bwe(?:['’](?:re|ve)| are| have)? (?:\w+ )?(?:us(?:e|ing)|(?:switch|migrat|dropp|ditch|replac)(?:ed|ing)"
    r"|(?:go|going|went) with|standardi[sz]ed on|(?:must|to) support) \w"
    r"|^(?:this|the|our) (?:repo|project|codebase|team) uses ",
    re.IGNORECASE,
)


def abides(memory: Memory) -> bool:
    """What a contact has said of themselves, or a project's choice of tool."""
    if memory.kind not in ("fact", "preference", "goal") or memory.source not in STATED:
        return False
    return memory.role == "contact" or (memory.scope.startswith("project:") and bool(_CONVENTION.search(memory.text)))
