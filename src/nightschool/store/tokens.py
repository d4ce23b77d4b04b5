"""Tokens, stored as hashes. A secret has 256 random bits, so it needs neither a salt nor a slow hash."""

import hashlib
import secrets
from datetime import datetime, timedelta

from sqlalchemy import Connection, bindparam, or_

from nightschool.model.base import new_id
from nightschool.model.tokens import NewToken, Rights, Token, TokenKind
from nightschool.store.tables import tokens
from nightschool.store.transaction import Transaction, load, own

_live = or_(tokens.c.expires_at.is_(None), tokens.c.expires_at > bindparam("now"))
_by_hash = tokens.select().where(tokens.c.hash == bindparam("hash"), _live)


def issue(
    tx: Transaction, rights: Rights, kind: TokenKind, lifetime: timedelta | None = None, id: str | None = None
) -> NewToken:
    """Also clears away those that have expired."""
    tx.run(tokens.delete().where(own(tokens), tokens.c.expires_at <= tx.now))
    secret = f"ns_{secrets.token_urlsafe(32)}"
    times = {"created_at": tx.now, "expires_at": None if lifetime is None else tx.now + lifetime}
    values = vars(rights) | times | {"id": id or new_id(), "kind": kind}
    tx.insert(tokens, [values | {"hash": _hash(secret)}])
    return NewToken.of(**values, workspace=tx.workspace, secret=secret)


def identify(connection: Connection, secret: str, now: datetime) -> Token | None:
    """Looks in every workspace, since the secret is all that a request brings."""
    row = connection.execute(_by_hash, {"hash": _hash(secret), "now": now}).first()
    return load(Token, row) if row else None


def listed(tx: Transaction) -> list[Token]:
    statement = tokens.select().where(own(tokens), _live).order_by(tokens.c.created_at, tokens.c.id)
    return [load(Token, row) for row in tx.run(statement, now=tx.now)]


def revoke(tx: Transaction, id: str) -> int:
    return tx.delete(tokens, id=id)


def sign_out(tx: Transaction, secret: str) -> None:
    tx.delete(tokens, hash=_hash(secret), kind="browser")


def _hash(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
