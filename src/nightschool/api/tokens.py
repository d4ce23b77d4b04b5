"""The tokens that open the server to a workspace, and the browsers that have signed in."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from nightschool.language.secrets import redact
from nightschool.model.errors import NotFound
from nightschool.model.tokens import NewToken, Rights, Token, TokenRole
from nightschool.store import tokens
from nightschool.workspace import Workspace

SIGNED_IN_FOR = timedelta(days=14)  # Long enough that a weekly review needs no new link.


class Tokens:
    def __init__(self, space: Workspace, scope: str | None) -> None:
        self._space = space
        self._scope = scope

    def create(
        self, role: TokenRole, *, scopes: Sequence[str] = (), agent: str | None = None, name: str | None = None
    ) -> NewToken:
        """Its `secret` is shown this once. With no `scopes`, it has this handle's, or else the whole workspace."""
        rights = Rights.of(role=role, scopes=scopes or [*filter(None, [self._scope])], agent=agent, name=name)
        with self._space.transaction(write=True) as tx:
            return tokens.issue(tx, rights.but(name=rights.name and redact(rights.name)), "api")

    def list(self) -> Sequence[Token]:
        """Tokens, links and signed-in browsers that are in force, the oldest first."""
        with self._space.transaction() as tx:
            return tokens.listed(tx)

    def revoke(self, id: str) -> None:
        """At once, in every process, together with the browsers that it signed in."""
        with self._space.transaction(write=True) as tx:
            if not tokens.revoke(tx, id):
                raise NotFound("no token with that id in this workspace")  # Not quoted: it may be the secret.

    def identify(self, secret: str) -> Token | None:
        """Whose secret this is, in any workspace. None if it is unknown, revoked or expired."""
        with self._space.database.transaction(write=False) as connection:
            return tokens.identify(connection, secret, self._space.now())

    def sign_in(self, secret: str) -> NewToken | None:
        """A browser's own secret, for a link or for an owner's token with no limit. Neither is used up."""
        given = self.identify(secret)
        if given is None or given.kind == "browser" or not given.owns_workspace:
            return None
        with replace(self._space, name=given.workspace).transaction(write=True) as tx:
            if tokens.identify(tx.connection, secret, tx.now) is None:  # Revoked since we looked.
                return None
            return tokens.issue(tx, Rights(role="owner", name=given.name), "browser", SIGNED_IN_FOR, given.id)

    def sign_out(self, secret: str) -> None:
        with self._space.transaction(write=True) as tx:
            tokens.sign_out(tx, secret)
