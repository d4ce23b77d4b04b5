"""Gap analysis: what the graph seems to lack around a goal or an entity."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from nightschool.graph import criteria, reading, schema
from nightschool.language.asking import question_for, sentence_for
from nightschool.model.goals import Gap, criterion_of
from nightschool.model.graph import TYPING_IDS, Edge, key
from nightschool.model.memories import Memory
from nightschool.model.scopes import EVERY_SCOPE, GLOBAL, visible
from nightschool.store import agent, triples
from nightschool.store.transaction import Transaction

_NEIGHBOURS = 25  # Entities that are looked at, beyond those named.
_SAMPLE = 200  # Of an entity's or a predicate's triples.
_NEIGHBOUR_WEIGHT = 0.5
_POORLY_CONNECTED, _RARE = 0.3, 0.2  # Scores. Neither says what is missing, so both rank below the gaps that do.
_MUTUAL = 0.6  # A predicate seems symmetric when this share of its triples have their reverse.


class _Use(NamedTuple):
    facts: int
    mutual: float


def find(tx: Transaction, scope: str | None, entity: str | None = None) -> list[Gap]:
    """Around the entity, or else each active goal of the scope or the workspace. What matters most comes first."""
    if entity is not None:
        return around(tx, GLOBAL if scope in (None, EVERY_SCOPE) else str(scope), [entity])
    goals = [goal for goal, _ in agent.goals(tx, active=True) if scope in (None, EVERY_SCOPE, goal.scope)]
    return sorted((gap for goal in goals for gap in of_goal(tx, goal)), key=lambda gap: -gap.score)


def of_goal(tx: Transaction, goal: Memory) -> list[Gap]:
    names = criteria.entities([*criterion_of(goal), *criteria.assess(tx, goal).missing])
    return [gap.but(goal=goal.id) for gap in around(tx, goal.scope, names)]


def around(tx: Transaction, scope: str, names: Sequence[str]) -> list[Gap]:
    scopes, use_of = visible(scope), cache(partial(_use, tx, visible(scope)))
    near = reading.around(tx, scopes, names, limit=_NEIGHBOURS, derived=False)
    weights = {key(name): (name, 1.0) for name in names}
    for name in criteria.entities(edge[:3] for edge in near if edge.p not in TYPING_IDS):
        if not name.startswith('"'):  # A literal is no entity.
            weights.setdefault(key(name), (name, _NEIGHBOUR_WEIGHT))

    def gaps_of(entity: str) -> Iterator[Gap]:
        gap = partial(Gap, entity=entity, scope=scope)
        edges = reading.around(tx, scopes, [entity], limit=_SAMPLE, derived=False)
        if len(edges) <= 1:
            reason = f"{'Only one thing' if edges else 'Nothing'} is known about {entity}."
            yield gap(kind="poorly_connected", reason=reason, score=_POORLY_CONNECTED)
        for edge in edges:
            use, reverse = use_of(edge.p), (edge.object, edge.predicate, edge.subject)
            if use.facts == 1:
                yield gap(kind="rare_predicate", reason=_only_one(edge), score=_RARE)
            elif use.mutual >= _MUTUAL and not reading.find(tx, scopes, *reverse):
                reason = f"{sentence_for(edge[:3])} That usually goes both ways, but the other way is not known."
                yield gap(kind="missing_symmetric", pattern=reverse, reason=reason, score=use.mutual)
        for usual in schema.typical(tx, scope, entity):
            pattern = ("?x", usual.predicate, entity) if usual.inward else (entity, usual.predicate, "?x")
            if not reading.find(tx, scopes, *pattern):
                reason = f"{question_for(pattern)} That is known for most other things of the same kind."
                yield gap(kind="missing_predicate", pattern=pattern, reason=reason, score=usual.share)

    found: dict[str, Gap] = {}
    for entity, weight in weights.values():
        for gap in gaps_of(entity):
            found.setdefault(gap.reason + repr(gap.pattern), gap.but(score=gap.score * weight))
    return sorted(found.values(), key=lambda gap: (-gap.score, gap.reason))


def _only_one(edge: Edge) -> str:
    return f"{sentence_for(edge[:3])} Nothing else is connected in this way, so others may be missing."


def _use(tx: Transaction, scopes: Sequence[str], predicate: int) -> _Use:
    def pairs(edges: list[Edge]) -> set[tuple[int, int]]:
        return {(edge.s, edge.o) for edge in edges if not edge.rule}

    sample = pairs(triples.fetch(tx, p=[predicate], scope=scopes, limit=_SAMPLE))
    back = pairs(triples.fetch(tx, s={o for _, o in sample}, p=[predicate], scope=scopes))
    return _Use(len(sample), sum((o, s) in back for s, o in sample) / max(len(sample), 1))


def grounds(tx: Transaction, gap: Gap) -> list[Edge]:
    """Triples that the gap's wording draws on, so that it is erased with them."""
    scopes, (subject, predicate, other) = visible(gap.scope), gap.pattern or (None,) * 3
    if gap.kind == "missing_symmetric":
        return reading.find(tx, scopes, other, predicate, subject)
    near = reading.around(tx, scopes, [gap.entity], limit=_SAMPLE, derived=False)
    if gap.kind == "rare_predicate":
        return [edge for edge in near if _only_one(edge) == gap.reason]
    return near[:1] + (reading.find(tx, scopes, predicate=predicate, limit=1) if predicate else [])
