"""Commands for the server: running it, and its tokens."""

import logging
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from nightschool.cli import show
from nightschool.cli.connecting import given_db
from nightschool.cli.options import Id, Json, command
from nightschool.cli.running import stay_up
from nightschool.model.serving import MAX_BODY, PORT, RATE
from nightschool.model.tokens import TokenRole

if TYPE_CHECKING:
    from nightschool.client import Nightschool

app = typer.Typer()


def serve(
    ns: "Nightschool",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = PORT,
    bind: Annotated[str, typer.Option(help="The IPv4 address to listen on.", metavar="ADDRESS")] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None, typer.Option(help="A public name to answer to; repeat it for more.", metavar="NAME")
    ] = None,
    rate: Annotated[int, typer.Option(min=1, help="The most requests a minute for one token.")] = RATE,
    max_body: Annotated[int, typer.Option(min=1, help="The most bytes in one request.")] = MAX_BODY,
    link: Annotated[bool, typer.Option(help="Print a sign-in link. Turn it off where output is logged.")] = True,
    jobs: Annotated[bool, typer.Option(help="Run the background jobs. Turn it off where workers do.")] = True,
) -> None:
    """Serve the inbox, the HTTP API and MCP, and run the background jobs."""
    from nightschool.integrations.claude_code.handler import answering_hooks
    from nightschool.server.app import create_app, listen, make_server

    server = make_server(create_app(ns, hosts=allow_host or (), rate=rate, max_body=max_body, jobs=jobs))
    try:
        listener = listen(bind, port)
    except OSError as error:
        show.fail(f"cannot listen: {error.strerror}. Choose another --port or --bind.")
    stay_up(logging.INFO)  # Once it has stopped, uvicorn raises the signal again.
    with listener, answering_hooks(ns, given_db()), suppress(KeyboardInterrupt):
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        show.say(f"Listening on {bind}:{listener.getsockname()[1]}. Press Ctrl+C to stop.")
        if link:
            show.say(f"Sign in: {ns.inbox.link(f'https://{allow_host[0]}' if allow_host else url)}")
        server.run([listener])


@app.callback(invoke_without_command=True)
@command
def token(ns: "Nightschool", json: Json = False) -> None:
    """Create, list and revoke the server's tokens."""
    list_tokens(ns, json)


def list_tokens(ns: "Nightschool", json: Json = False) -> None:
    """List the tokens, links and signed-in browsers that are in force."""
    found, zone = ns.tokens.list(), ns.settings.get().zone
    if json:
        return show.json(found)
    rows = (
        (
            one.id,
            one.kind,
            one.role,
            one.agent,
            show.day(one.expires_at, zone),
            one.name,
            ", ".join(one.scopes) or "all",
        )
        for one in found
    )
    columns = ("id", "kind", "role", "agent", "expires", "name", "scopes")
    return show.table(None, columns, rows, empty="No tokens. Try `nightschool token create --role host`.")


app.command("list")(command(list_tokens))


@app.command()
@command
def create(
    ns: "Nightschool",
    role: Annotated[TokenRole, typer.Option(help="An agent has its tools; a host also records and recalls.")] = "host",
    scope: Annotated[
        list[str] | None, typer.Option("--scope", "-s", help="Limit it to this; repeat it for more.", metavar="SCOPE")
    ] = None,
    agent: Annotated[str | None, typer.Option(help="The agent whose tools it has.")] = None,
    name: Annotated[str | None, typer.Option(help="A label, to know it by.")] = None,
    json: Json = False,
) -> None:
    """Print a new token. It is shown this once."""
    new = ns.tokens.create(role, scopes=scope or (), agent=agent, name=name)
    if json:
        return show.json(new)
    show.note(f"Token {new.id}, with the role {new.role}. Keep it now, since only its hash is stored.")
    return show.say(new.secret)


@app.command()
@command
def link(
    ns: "Nightschool",
    url: Annotated[str, typer.Argument(help="The server's address.")] = f"http://127.0.0.1:{PORT}",
    hours: Annotated[float, typer.Option(help="How long it works.")] = 24,
) -> None:
    """Print a new sign-in link."""
    show.say(ns.inbox.link(url, hours=hours))


@app.command()
@command
def revoke(ns: "Nightschool", id: Id) -> None:
    """Revoke a token or a link, and sign out the browsers that used it."""
    ns.tokens.revoke(id)
    show.say("Revoked.")
