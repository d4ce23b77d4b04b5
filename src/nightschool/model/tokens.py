"""Tokens: who may use the server, and for what."""

from typing import Annotated, Literal, Self

from pydantic import AwareDatetime, Field, model_validator

from nightschool.model.base import Record, Text
from nightschool.model.scopes import GLOBAL, Scope, check_scope

TokenRole = Literal["agent", "host", "owner"]  # Each may do all that the one before it may.
TokenKind = Literal["api", "link", "browser"]


class Rights(Record):
    """What a token allows."""

    role: TokenRole
    scopes: list[Scope] = Field(default=[], max_length=100, description="Its limit, if any. The first is its default.")
    agent: Text | None = Field(default=None, description="The agent whose tools it has.")
    name: Annotated[Text, Field(max_length=200)] | None = Field(default=None, description="A label, for people.")

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if GLOBAL in self.scopes:
            raise ValueError("a token that is limited to scopes cannot have 'global'")
        if self.agent is not None:
            check_scope(f"agent:{self.agent}")
        return self


class Token(Rights):
    """A token, a sign-in link or a signed-in browser, without its secret."""

    id: str = Field(description="A browser has the id of the link or token that signed it in, and is revoked with it.")
    workspace: str
    kind: TokenKind
    created_at: AwareDatetime
    expires_at: AwareDatetime | None = None

    @property
    def owns_workspace(self) -> bool:
        return self.role == "owner" and not self.scopes


class NewToken(Token):
    """The one time that the secret is shown: only its hash is stored."""

    secret: str = Field(repr=False)
