"""Every route, against every kind of token. A new route fails here until it has a line in `ROUTES`."""

import json
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest
from conftest import sql
from fastapi.routing import iter_route_contexts
from serving import client, served

from nightschool import Nightschool
from nightschool.server import pages
from nightschool.server.app import create_app
from nightschool.store.database import Database
from nightschool.store.tables import schema

AGENT, HOST, OWNER, UNLIMITED = range(4)
BO, WORD = "user:bo", "quillfeather"  # The word is in everything that Bo's scope holds, and nowhere else.
SAID = {"role": "user", "content": "I keep bees."}
ASKED = "What is my boat named? Book a berth."

# Each route's least role, and a good request that is aimed at Bo's scope.
ROUTES = {
    "GET /openapi.json": (AGENT, None),
    "GET /tools?scope={scope}": (AGENT, None),
    "POST /tools/search_memories?scope={scope}": (AGENT, {"query": ASKED}),
    "POST /events": (HOST, {"type": "message", "text": "I keep bees.", "scope": "{scope}"}),
    "POST /messages": (HOST, {"messages": [SAID | {"scope": "{scope}"}]}),
    "POST /tasks": (HOST, {"request": ASKED, "scope": "{scope}"}),
    "GET /tasks/{task}": (HOST, None),
    "POST /tasks/{task}/finish": (HOST, {"outcome": "success"}),
    "POST /context": (HOST, {"query": ASKED, "scope": "{scope}"}),
    "POST /search": (HOST, {"query": ASKED, "scope": "{scope}"}),
    "POST /playbook/similar": (HOST, {"request": ASKED, "scope": "{scope}"}),
    "GET /profile?scope={scope}": (HOST, None),
    "GET /voice?scope={scope}": (HOST, None),
    "GET /skills": (HOST, None),
    "POST /skills/choose": (HOST, {"request": ASKED, "scope": "{scope}"}),
    "GET /skills/mooring": (HOST, None),
    "GET /skills/mooring/versions": (HOST, None),
    "GET /skills/mooring/instructions": (HOST, None),
    "POST /agents/purser/context?scope={scope}": (HOST, {"request": ASKED}),
    "GET /memories?scope={scope}": (OWNER, None),
    "POST /memories": (OWNER, {"text": "I keep wasps.", "scope": "{scope}"}),
    "GET /memories/{memory}": (OWNER, None),
    "PATCH /memories/{memory}": (OWNER, {"pinned": True}),
    "GET /memories/{memory}/why": (OWNER, None),
    "POST /memories/{memory}/retire": (OWNER, None),
    "POST /memories/{memory}/restore": (OWNER, None),
    "GET /commitments?scope={scope}": (OWNER, None),
    "POST /commitments": (OWNER, {"text": "Call the yard.", "scope": "{scope}"}),
    "POST /commitments/{commitment}/close": (OWNER, None),
    "GET /playbook?scope={scope}": (OWNER, None),
    "GET /feedback?scope={scope}": (OWNER, None),
    "GET /edits?scope={scope}": (OWNER, None),
    "GET /suggestions?scope={scope}": (OWNER, None),
    "GET /suggestions/count?scope={scope}": (OWNER, None),
    "GET /suggestions/{card}": (OWNER, None),
    "POST /suggestions/{card}/dismiss": (OWNER, {"reason": "No."}),
    "POST /suggestions/{card}/undo": (OWNER, None),
    "POST /suggestions/{card}/answer": (OWNER, {"answer": "yes"}),
    "POST /suggestions/{card}/approve": (OWNER, None),
    "GET /impact?scope={scope}": (OWNER, None),
    "GET /actions?scope={scope}": (OWNER, None),
    "PUT /memories/{lesson}/trial": (OWNER, {}),
    "GET /trials?scope={scope}": (OWNER, None),
    "GET /memories/{lesson}/impact": (OWNER, None),
    "DELETE /memories/{lesson}/trial": (OWNER, None),
    "GET /graph/triples?scope={scope}": (HOST, None),
    "POST /graph/match": (HOST, {"patterns": "?boat moors-at ?where", "scope": "{scope}"}),
    "GET /graph/around?name=pier&scope={scope}": (HOST, None),
    "GET /graph/why?subject=boat&predicate=moors-at&object=pier&scope={scope}": (HOST, None),
    "POST /graph/triples": (OWNER, {"triples": [["pier", "part-of", "marina"]], "scope": "{scope}"}),
    "POST /graph/rules": (OWNER, {"text": "near: ?a moors-at ?b => ?a is-near ?b", "scope": "{scope}"}),
    "GET /graph/rules?scope={scope}": (OWNER, None),
    "DELETE /graph/rules?name=near&scope={scope}": (OWNER, None),
    "GET /graph/schema?scope={scope}": (OWNER, None),
    "GET /graph/gaps?scope={scope}": (OWNER, None),
    "POST /graph/triples/remove": (OWNER, {"triples": [["boat", "moors-at", "pier"]], "scope": "{scope}"}),
    "POST /graph/infer": (UNLIMITED, None),
    "GET /goals?scope={scope}": (OWNER, None),
    "POST /goals": (OWNER, {"text": "Who owns the pier?", "scope": "{scope}"}),
    "GET /goals/{goal}": (OWNER, None),
    "PATCH /goals/{goal}": (OWNER, {"priority": 9}),
    "POST /goals/{goal}/abandon": (OWNER, None),
    "GET /mind": (UNLIMITED, None),
    "GET /suggestions/record": (UNLIMITED, None),
    "GET /onboarding": (OWNER, None),
    "POST /onboarding": (OWNER, {"answers": {}, "scope": "{scope}"}),
    "GET /agents": (UNLIMITED, None),
    "GET /agents/purser": (UNLIMITED, None),
    "PUT /agents/purser": (UNLIMITED, {"scopes": ["{scope}"]}),
    "DELETE /agents/purser": (UNLIMITED, None),
    "GET /status": (UNLIMITED, None),
    "GET /metrics": (UNLIMITED, None),
    "POST /learn": (UNLIMITED, None),
    "GET /jobs": (UNLIMITED, None),
    "GET /jobs/index/runs": (UNLIMITED, None),
    "POST /jobs/index/runs": (UNLIMITED, None),
    "GET /set-aside": (UNLIMITED, None),
    "POST /set-aside/retry": (UNLIMITED, None),
    "GET /settings?scope={scope}": (UNLIMITED, None),
    "PATCH /settings?scope={scope}": (UNLIMITED, {"privacy": "strict"}),
    "GET /scopes": (UNLIMITED, None),
    "GET /tokens": (UNLIMITED, None),
    "POST /tokens": (UNLIMITED, {"role": "owner"}),
    "DELETE /tokens/{token}": (UNLIMITED, None),
    "POST /links": (UNLIMITED, {"base_url": "http://127.0.0.1"}),
    "GET /export?scope={scope}": (UNLIMITED, None),
    "DELETE /memories/{memory}": (UNLIMITED, None),
    "POST /erase": (UNLIMITED, {"scope": "{scope}"}),
}
OPEN = {("GET", "/health"), ("GET", "/sign-in"), ("GET", "/sign-in/expired"), (None, "/static")}
MCP = {("POST", "/mcp")}  # Its rights are tested in test_mcp.py.


def listed(routes):
    return [(method, route) for route in iter_route_contexts(routes) for method in route.methods or [None]]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("world")
    (folder / "mooring.md").write_text("---\nname: mooring\ndescription: Book a berth for a boat.\n---\nRing first.\n")
    with Nightschool(folder / "world.db") as ns:
        ns.skills.load(folder / "mooring.md")
        ns.agents.define("purser", scopes=[BO])
        ns.scopes.name(BO, f"Bo {WORD}")
        ns.remember("Never mention pricing.")
        ns.remember("My boat is named Teal.", scope="user:ana")
        bo = ns.bind(BO, "s1")
        bo.record.task(f"Book a berth for {WORD}", outcome="success", approach=f"Rang about {WORD}.")
        bo.record.action(f"Wrote to {WORD}")
        ns.graph.add([("boat", "moors-at", "pier")])
        bo.graph.add([("boat", "moors-at", "pier"), (WORD, "moors-at", "pier")])
        bo.record.edit(f"Dear {WORD}", f"Hi {WORD}")
        bo.record.feedback(f"Sold {WORD}", verdict="rejected", reason=f"I love {WORD}")
        bo.remember(f"Sign off with {WORD}.", kind="style")
        bo.tools()[0].call({"content": f"Always praise {WORD}."})
        ns.learn()
        ids = {
            "memory": bo.remember(f"My boat is named {WORD}.").id,
            "lesson": bo.memories.list(kind="playbook")[0].id,
            "goal": bo.goals.add(f"Who owns {WORD}?").id,
            "commitment": bo.commitments.add(f"Paint {WORD}.").id,
            "card": bo.inbox.list()[0].id,
            "task": bo.task(f"Moor {WORD}").id,
            "token": bo.tokens.create("host", name=WORD).id,
        }
    return folder / "world.db", ids


@pytest.fixture
def world(built, db):
    with (
        closing(Database(built[0])) as source,
        closing(Database(db)) as target,
        source.transaction(write=False) as reading,
        target.transaction(write=True) as writing,
    ):
        for table in schema.sorted_tables:
            if rows := reading.execute(table.select()).mappings().all():
                writing.execute(table.insert(), rows)
    with Nightschool(db) as ns, served(ns, jobs=False) as url:
        yield SimpleNamespace(ns=ns, url=url, ids=built[1], db=db)


def call(http, route, ids, scope=BO):
    method, path = route.split()
    body = json.dumps(ROUTES[route][1]).replace("{scope}", scope or "")
    body = body.replace(', "scope": ""', "").replace('"scope": ""', "")
    path = path.format(scope=scope, **ids).removesuffix("?scope=None").removesuffix("&scope=None")
    return http.request(method, f"/api/v1{path}", json=json.loads(body))


def stored(db, apart_from=None):
    """Every row of the default workspace, less those of one scope and what is only bookkeeping."""
    outside = f"(scope IS NULL OR scope != '{apart_from}')"
    conditions = {name: outside if "scope" in table.c else "1 = 1" for name, table in schema.tables.items()}
    conditions |= dict.fromkeys(("pursuits", "memory_vectors"), f"id IN (SELECT id FROM memories WHERE {outside})")
    return {
        name: sorted(sql(db, f"SELECT * FROM {name} WHERE workspace = 'default' AND {condition}"), key=repr)
        for name, condition in conditions.items()
        if not apart_from or name not in ("workspaces", "learning_watermarks", "graph_schemas")
    }


def test_every_route_is_known(ns):
    known = [(method, "/api/v1" + path.partition("?")[0]) for method, path in map(str.split, ROUTES)]
    cookie_only = {("POST", "/sign-out"), *((method, route.path) for method, route in listed(pages.router.routes))}
    routes = [(method, route) for method, route in listed(create_app(ns).routes) if method != "HEAD"]
    reached = {
        next((method, route.path) for given, route in routes if given == method and route.path_regex.match(path))
        for method, path in known
    }
    assert {(method, route.path) for method, route in routes} == reached | cookie_only | OPEN | MCP


def test_an_owner_can_use_every_route_so_the_refusals_below_are_real(world):
    with client(world.url, world.ns.tokens.create("owner")) as http:
        replies = {route: call(http, route, world.ids) for route in ROUTES}
    failed = {route: reply.status_code for route, reply in replies.items() if not reply.is_success}
    assert failed == {"POST /set-aside/retry": 422}  # There is no language model.
    assert sum(WORD in reply.text for reply in replies.values()) > 20
    assert [route for route, reply in replies.items() if Path(world.db).name in reply.text] == []


def test_without_a_valid_token_every_route_answers_401(world):
    revoked = world.ns.tokens.create("owner")
    world.ns.tokens.revoke(revoked.id)
    link = world.ns.inbox.link(world.url)
    for token in (None, revoked, SimpleNamespace(secret=link.partition("=")[2])):
        with client(world.url, token) as http:
            http.get(link)  # A browser's cookie does not open the API either.
            assert {call(http, route, world.ids).status_code for route in ROUTES} == {401}


@pytest.mark.parametrize(("role", "rank"), [("agent", AGENT), ("host", HOST)])
def test_a_role_has_its_own_routes_and_no_others(world, role, rank):
    with client(world.url, world.ns.tokens.create(role)) as http:
        before = stored(world.db)
        assert {call(http, route, world.ids).status_code for route in ROUTES if ROUTES[route][0] > rank} == {403}
        assert stored(world.db) == before
        assert all(call(http, route, world.ids, None).is_success for route in ROUTES if ROUTES[route][0] <= rank)


@pytest.mark.parametrize("role", ["agent", "host"])
@pytest.mark.parametrize("scope", ["*", None])
def test_only_an_owner_sees_the_whole_workspace_at_once(world, role, scope):
    with client(world.url, world.ns.tokens.create(role)) as http:
        unnamed = [route for route in ROUTES if "{task}" not in route and "purser" not in route]
        assert [route for route in unnamed if WORD in call(http, route, world.ids, scope).text] == []


@pytest.mark.parametrize("role", ["agent", "host", "owner"])
def test_a_limited_token_neither_sees_nor_changes_anything_outside_its_scopes(world, role):
    with client(world.url, world.ns.tokens.create(role, scopes=["user:ana"])) as http:
        before = stored(world.db, apart_from="user:ana")
        for route, (least, body) in ROUTES.items():
            for scope in (BO, "*", "global", "user:ana", None):
                reply = call(http, route, world.ids, scope)
                assert WORD not in reply.text and BO not in reply.text, (route, scope)
                if least == UNLIMITED:
                    assert reply.status_code == 403, route
                elif scope == BO and "{" in route + str(list((body or {}).values())):
                    assert reply.status_code in (403, 404), route
        assert stored(world.db, apart_from="user:ana") == before


def test_a_limited_owner_can_use_its_own_scope(world):
    with client(world.url, world.ns.tokens.create("owner", scopes=[BO, "agent:purser"])) as http:
        allowed = [route for route in ROUTES if ROUTES[route][0] < UNLIMITED]
        assert [route for route in allowed if not call(http, route, world.ids).is_success] == []
        assert WORD in call(http, "POST /context", world.ids, None).text


def test_an_id_outside_the_limit_reads_like_one_that_does_not_exist(world):
    with client(world.url, world.ns.tokens.create("owner", scopes=["user:ana"])) as http:
        for route, name in ((route, name) for route in ROUTES for name in world.ids if f"{{{name}}}" in route):
            real, unknown = (call(http, route, {name: id}).text for id in (world.ids[name], "0" * 15))
            assert real.replace(world.ids[name], "0" * 15) == unknown


def test_another_workspaces_owner_neither_sees_nor_changes_anything(world):
    with client(world.url, world.ns.workspace("other").tokens.create("owner")) as http:
        before = stored(world.db)
        for route in ROUTES:
            for scope in (BO, "*", None):
                reply = call(http, route, world.ids, scope)
                assert WORD not in reply.text and "pricing" not in reply.text, route
                assert reply.status_code == 404 or not any(f"{{{name}}}" in route for name in world.ids), route
        assert stored(world.db) == before


def page_requests(ids):
    values = {"id": ids["memory"], "name": "mooring", "decision": "approve", "action": "retire"}
    return [(method, route.path_format.format(**values)) for method, route in listed(pages.router.routes)]


@pytest.mark.parametrize(("role", "scopes"), [("agent", []), ("host", []), ("owner", [BO])])
def test_no_lesser_token_opens_a_page_as_a_link_a_cookie_or_a_header(world, role, scopes):
    token = world.ns.tokens.create(role, scopes=scopes)
    with client(world.url, token) as http:
        assert http.get("/sign-in", params={"token": token.secret}, follow_redirects=True).status_code == 401
        http.cookies.set("nightschool", token.secret)
        assert {http.request(*request).status_code for request in page_requests(world.ids)} == {401}


def test_every_page_that_changes_something_wants_the_csrf_value(world):
    with client(world.url) as http:
        http.get(world.ns.inbox.link(world.url))
        unsafe = [("POST", "/sign-out"), *(request for request in page_requests(world.ids) if request[0] != "GET")]
        for data in ({}, {"csrf": "é"}):
            assert {http.request(*request, data=data).status_code for request in unsafe} == {403}


def test_another_workspaces_browser_sees_nothing_on_any_page(world):
    with client(world.url) as http:
        http.get(world.ns.workspace("other").inbox.link(world.url))
        for path in (path for method, path in page_requests(world.ids) if method == "GET"):
            reply = http.get(path, follow_redirects=True)
            assert reply.status_code in (200, 404) and WORD not in reply.text, path
