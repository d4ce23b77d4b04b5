"""Groups rejections and edits by what they mean, and counts them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from nightschool.language.work.reasons import wishes
from nightschool.model.feedback import FeedbackGroup, Remark
from nightschool.recall.likeness import Phrase, add_meanings
from nightschool.workspace import Workspace

LATEST = 500  # Complaints that are grouped, however many there have been.
UNSEEN = timedelta(days=90)  # After this long, a pattern drops out.
_EXAMPLES = 3


def grouped(space: Workspace, remarks: Sequence[Remark], now: datetime) -> list[FeedbackGroup]:
    """The largest first. `remarks` come newest first, and no group joins two scopes."""
    wished: defaultdict[tuple[str, str], list[Remark]] = defaultdict(list)
    others = []
    for remark in remarks:
        found = wishes(remark.reason, remark.decision)
        for wish in found:
            wished[remark.scope, wish.text].append(remark)
        if not found and (phrase := Phrase(remark.reason) or Phrase(remark.decision)):
            others.append((phrase, remark))
    add_meanings(space, [phrase for phrase, _ in others], download=False)

    # The oldest of a group stands for it, so that groups do not shift as feedback comes.
    alike: defaultdict[str, dict[Phrase, list[Remark]]] = defaultdict(dict)
    for phrase, remark in reversed(others):
        first = next(filter(phrase.is_like, alike[remark.scope]), phrase)
        alike[remark.scope].setdefault(first, []).insert(0, remark)

    groups = [_group(members, preference) for (_, preference), members in wished.items()]
    groups += [_group(members, None) for in_scope in alike.values() for members in in_scope.values()]
    current = (group for group in groups if now - group.last_seen <= UNSEEN)
    return sorted(current, key=lambda group: (group.count, group.last_seen), reverse=True)


def _group(members: Sequence[Remark], preference: str | None) -> FeedbackGroup:
    reasons, decisions = _commonest(one.reason for one in members), _commonest(one.decision for one in members)
    return FeedbackGroup(
        text=[*reasons, *decisions, preference or ""][0],
        preference=preference,
        scope=members[0].scope,
        count=len(members),
        verdicts=Counter(one.verdict for one in members),
        reasons=reasons,
        decisions=decisions,
        last_seen=members[0].at,
        evidence=[one.id for one in members],
    )


def _commonest(texts: Iterable[str]) -> list[str]:
    counts = Counter(phrase.text for phrase in map(Phrase, texts) if phrase)
    return [text for text, _ in counts.most_common(_EXAMPLES)]
