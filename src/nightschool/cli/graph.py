"""Commands for the knowledge graph and its rules."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from nightschool.cli import show
from nightschool.cli.options import Json, Scope, Scopes, command, group

if TYPE_CHECKING:
    from nightschool.client import Nightschool

app = group("Add to the knowledge graph, ask it, and see its proofs.")
rules = typer.Typer()
app.add_typer(rules, name="rules")

Name = Annotated[str, typer.Argument(help="A name or an IRI.")]
AnyName = Annotated[str | None, typer.Argument(help="A name, or ? for any.")]
File = Annotated[Path, typer.Argument(help="The file.")]


@app.command()
@command
def add(
    ns: "Nightschool",
    subject: Name,
    predicate: Name,
    object: Name,
    scope: Scope = None,
    confidence: Annotated[float, typer.Option(help="From 0 to 1.")] = 1.0,
) -> None:
    """Assert a triple. With the predicate same-as, it makes two names one."""
    added = ns.graph.add([(subject, predicate, object)], scope=scope, confidence=confidence)
    show.say("Added." if added else "The graph has that already.")


@app.command()
@command
def remove(ns: "Nightschool", subject: Name, predicate: Name, object: Name, scope: Scope = None) -> None:
    """Take back a triple, with what followed only from it."""
    if not ns.graph.remove([(subject, predicate, object)], scope=scope):
        show.fail("no such triple is asserted in this scope; for a derived one, `graph why` shows what to remove")
    show.say("Removed.")


@app.command()
@command
def query(
    ns: "Nightschool",
    subject: AnyName = None,
    predicate: AnyName = None,
    object: AnyName = None,
    scope: Scopes = None,
    derived: Annotated[bool, typer.Option(help="Include what rules concluded.")] = True,
    limit: Annotated[int, typer.Option(help="The most triples to show.")] = 200,
    json: Json = False,
) -> None:
    """List the triples with these names, the surest first."""
    found = ns.graph.query(subject, predicate, object, scope=scope, derived=derived, limit=limit)
    if json:
        return show.json([triple._asdict() for triple in found])
    rows = ((*triple[:3], f"{triple.confidence:.2f}", triple.scope, triple.rule) for triple in found)
    show.table(None, ("subject", "predicate", "object", "confidence", "scope", "rule"), rows, empty="No such triple.")
    return show.note(f"These are the first {limit:,}: raise --limit for more.") if len(found) == limit else None


@app.command()
@command
def match(
    ns: "Nightschool",
    patterns: Annotated[str, typer.Argument(help="Such as: '?who owns billing, ?who member-of ?team'.")],
    scope: Scopes = None,
    json: Json = False,
) -> None:
    """Find the values that make some patterns true together."""
    found = ns.graph.match(patterns, scope=scope)
    if json:
        return show.json(found)
    if found == [{}]:
        return show.say("Yes.")
    return show.table(None, list(found[0]) if found else [], (list(row.values()) for row in found), empty="No match.")


@app.command()
@command
def why(
    ns: "Nightschool", subject: Name, predicate: Name, object: Name, scope: Scopes = None, json: Json = False
) -> None:
    """Print the proof of a triple."""
    proof = ns.graph.why(subject, predicate, object, scope=scope)
    if json:
        return show.json(proof)
    for depth, step in proof.steps():
        show.say(step, indent=2 * depth)
    return None


@app.command()
@command
def infer(
    ns: "Nightschool",
    afresh: Annotated[bool, typer.Option(help="Go over everything, and retry stopped rules.")] = False,
) -> None:
    """Apply the rules to what is new."""
    from nightschool.model.graph import MAX_MATCHES

    result = ns.graph.infer(afresh=afresh)
    show.say(f"{show.count(result.triples, 'new triple')} from {show.count(result.iterations, 'iteration')}")
    if result.stopped:
        show.fail(
            f"stopped at the limit of {MAX_MATCHES:,} matches, so conclusions are missing: {'; '.join(result.stopped)}"
        )


@app.command()
@command
def schema(ns: "Nightschool", scope: Scopes = None, json: Json = False) -> None:
    """Show the types of entity in the graph, and how its predicates go together."""
    found = ns.graph.schema(scope)
    if json:
        return show.json(found)
    rows = ((t.name, str(t.size), ", ".join(t.examples), ", ".join(map(str, t.typical))) for t in found.types)
    show.table(None, ("type", "entities", "such as", "most have"), rows, empty="No types yet.")
    for cluster in found.clusters:
        show.say(f"Often together: {', '.join(cluster)}")
    for predicate, broader in found.hierarchy.items():
        show.say(f"{predicate} implies {', '.join(broader)}")
    return None


@app.command()
@command
def equivalences(
    ns: "Nightschool",
    learn: Annotated[bool, typer.Option(help="Look for new ones first.")] = False,
    scope: Scopes = None,
    limit: Annotated[int, typer.Option(min=1, help="The most pairs to show.")] = 200,
    json: Json = False,
) -> None:
    """List the names that count as one, with the evidence."""
    found = (ns.graph.learn_equivalences if learn else ns.graph.equivalences)(scope=scope)
    if json:
        return show.json(found[:limit])
    rows = ((one.a, one.b, f"{one.confidence:.2f}", one.scope, one.explanation) for one in found[:limit])
    show.table(None, ("name", "other name", "confidence", "scope", "evidence"), rows, empty="No equivalences.")
    return show.note(f"These are {limit:,} of {len(found):,}: raise --limit for more.") if found[limit:] else None


@app.command()
@command
def separate(ns: "Nightschool", name: Name, other: Name, scope: Scope = None) -> None:
    """Reverse one equivalence."""
    ns.graph.separate(name, other, scope=scope)
    show.say("They are two things again.")


@app.command()
@command
def gaps(
    ns: "Nightschool",
    entity: Annotated[str | None, typer.Argument(help="Look around this, and not around the active goals.")] = None,
    scope: Scope = None,
    json: Json = False,
) -> None:
    """List what the graph seems to lack around each active goal."""
    found = ns.graph.gaps(entity, scope=scope)
    if json:
        return show.json(found)
    rows = ((gap.kind.replace("_", " "), gap.scope, f"{gap.score:.2f}", gap.reason) for gap in found)
    return show.table(None, ("kind", "scope", "score", "gap"), rows, empty="No gaps were found.")


@app.command("import")
@command
def import_(ns: "Nightschool", file: File, scope: Scope = None) -> None:
    """Add the triples in a CSV, Turtle, N-Triples or RDF/XML file."""
    result = ns.graph.import_(file, scope=scope)
    show.say(
        f"Added {show.count(result.added, 'triple')}"
        + (f", and skipped {result.skipped:,}." if result.skipped else ".")
    )
    for problem in result.problems:
        show.note(str(problem), "yellow")
    if result.problems:
        raise typer.Exit(1)


@app.command()
@command
def export(
    ns: "Nightschool",
    file: File,
    scope: Scopes = None,
    derived: Annotated[bool, typer.Option(help="Include what rules concluded.")] = False,
) -> None:
    """Write the triples as RDF: .ttl, .nt or .rdf."""
    show.say(f"Wrote {show.count(ns.graph.export(file, scope=scope, derived=derived), 'triple')}.")


@rules.callback(invoke_without_command=True)
@command
def list_rules(ns: "Nightschool", scope: Scopes = None, json: Json = False) -> None:
    """List your rules, and those that are built in."""
    found = ns.graph.rules(scope=scope)
    if json:
        return show.json(found)
    rows = (("built in" if r.built_in else r.scope, None if r.name == r.text else r.name, r.text) for r in found)
    return show.table(None, ("scope", "name", "rule"), rows)


@rules.command("add")
@command
def add_rule(
    ns: "Nightschool",
    rule: Annotated[str, typer.Argument(help="Such as: 'hosting: ?x uses ?y, ?y runs-on ?z => ?x uses ?z'.")],
    scope: Scope = None,
) -> None:
    """Add a rule, or replace the one of its name."""
    show.say(f"Added the rule {ns.graph.add_rule(rule, scope=scope).name}")


@rules.command()
@command
def load(ns: "Nightschool", file: File, scope: Scope = None) -> None:
    """Add the rules in a file, one a line."""
    show.say(f"Loaded {show.count(len(ns.graph.load_rules(file, scope=scope)), 'rule')}.")


@rules.command("remove")
@command
def remove_rule(
    ns: "Nightschool",
    name: Annotated[str, typer.Argument(help="Its name, or its text if it has none.")],
    scope: Scope = None,
) -> None:
    """Remove a rule, with its conclusions."""
    ns.graph.remove_rule(name, scope=scope)
    show.say("Removed.")
