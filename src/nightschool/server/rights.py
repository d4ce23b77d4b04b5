"""What a token may do in the API. A route declares its least role once, as the type of its `access` parameter."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, TypeVar, get_args

from fastapi import HTTPException, Request, Security
from fastapi.security import HTTPBearer

from nightschool.client import Nightschool
from nightschool.model.errors import NotFound
from nightschool.model.memories import Memory, Quote
from nightschool.model.scopes import EVERY_SCOPE, GLOBAL, Scopes
from nightschool.model.skills import SKILL
from nightschool.model.suggestions import Suggestion
from nightschool.model.tokens import Token, TokenRole
from nightschool.model.tools import Tool

S = TypeVar("S", bound=str | None)

_RANKS = get_args(TokenRole)
_BEARER = HTTPBearer(scheme_name="token", description="From `nightschool token create`.")


class Access:
    """`ns` is bound to the token's first scope, so a call that names none stays inside the limit.

    Every scope and id that a caller does name must pass through one of these methods.
    """

    def __init__(self, root: Nightschool, token: Token) -> None:
        self.token = token
        self.ns = root.workspace(token.workspace)
        if token.scopes:
            self.ns = self.ns.bind(token.scopes[0])

    def covers(self, scope: object) -> bool:
        return not self.token.scopes or scope in self.token.scopes

    def scope(self, scope: S) -> S:
        """One to write to, or to list."""
        if scope is not None and not self.covers(scope):
            raise HTTPException(403, "this token is limited to other scopes")
        return scope

    def listed(self, scope: str | None) -> Scopes:
        """Those whose memories or cards to list: with none named, all that the token covers."""
        return self.token.scopes or None if scope is None else self.scope(scope)

    def reads(self, scopes: Scopes) -> Scopes:
        """Those to recall from. Every recall sees `global` too, so naming it is no offence."""
        for scope in [scopes] if isinstance(scopes, str) else scopes or ():
            if scope == EVERY_SCOPE and not self.token.owns_workspace:
                raise HTTPException(403, "'*' needs an owner's token with no limit")
            if scope != GLOBAL:
                self.scope(scope)
        return scopes

    def agent(self, name: S) -> S:
        """An agent reads its own scope and those that it was given. The limit may omit the token's own agent's."""
        own = self.token.agent and f"agent:{self.token.agent}"
        self.reads([scope for scope in self.ns.agents.scopes(name) if scope != own])
        return name

    def place(self, scope: str | None, agent: str | None, session: str | None) -> tuple[Nightschool, str | None]:
        """Where the tools act, and as which agent. A host chooses; for an agent, its token does."""
        if self.token.role == "agent" and (scope, agent) != (None, None):
            raise HTTPException(403, "an agent's token cannot choose a scope or an agent")
        return self.ns.bind(self.scope(scope), session), self.agent(agent or self.token.agent)

    def tools(self, scope: str | None, agent: str | None, session: str | None) -> list[Tool]:
        ns, agent = self.place(scope, agent, session)
        return ns.tools(agent)

    def arguments(self, arguments: Mapping[str, Any]) -> None:
        """Those of a tool call."""
        if arguments.get("type") == "skill":  # A change to a skill is for every scope, and is kept in the skill's own.
            self.scope(f"{SKILL}{arguments.get('target')}")
        if arguments.get("type") == "prompt" and self.token.agent:  # As is a change to an agent's prompt.
            self.scope(f"agent:{self.token.agent}")

    def memory(self, id: str) -> Memory:
        """One outside the limit is not found, in the same words as one that does not exist."""
        if self.covers((found := self.ns.memories.get(id)).scope):
            return found
        raise NotFound(f"no memory {id!r} in this workspace")

    def suggestion(self, id: str) -> Suggestion:
        if self.covers((found := self.ns.inbox.get(id)).scope):
            return self.shown(found)
        raise NotFound(f"no suggestion {id!r} in this workspace")

    def shown(self, found: Suggestion) -> Suggestion:
        """A change to a skill may quote several scopes, and a question about whom it concerns lists several."""
        options = [option for option in found.options if ":" not in option or self.covers(option)]
        return found.but(quotes=self.quotes(found.quotes), options=options)

    def quotes(self, quotes: Iterable[Quote]) -> list[Quote]:
        return [quote for quote in quotes if quote.scope == GLOBAL or self.covers(quote.scope)]


def _at_least(role: TokenRole, *, unlimited: bool = False) -> Any:
    async def check(request: Request, _: Annotated[object, Security(_BEARER)]) -> Access:
        token: Token = request.state.token
        if _RANKS.index(token.role) < _RANKS.index(role):
            raise HTTPException(403, f"this needs a token with the role '{role}'")
        if unlimited and token.scopes:
            raise HTTPException(403, "this concerns the whole workspace, and the token is limited to scopes")
        return Access(request.app.state.ns, token)

    return Security(check, scopes=[role, *["unlimited"] * unlimited])  # OpenAPI shows these with the route.


Agent = Annotated[Access, _at_least("agent")]
Host = Annotated[Access, _at_least("host")]
Owner = Annotated[Access, _at_least("owner")]
UnlimitedOwner = Annotated[Access, _at_least("owner", unlimited=True)]
