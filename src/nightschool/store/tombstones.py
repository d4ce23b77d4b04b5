"""Salted hashes of what was erased, which stop it from being imported or learned again."""

import hashlib
import secrets
from collections.abc import Iterable, Mapping
from datetime import datetime

from nightschool.store.tables import tombstones, workspaces
from nightschool.store.transaction import Transaction


def _hash(salt: str, mark: str) -> str:
    return hashlib.blake2b(f"{salt}{mark}".encode(), digest_size=16).hexdigest()


def bury(tx: Transaction, marks: Iterable[str]) -> None:
    salt = tx.counters.salts[0] if tx.counters.salts else secrets.token_hex(16)
    if hashes := {_hash(salt, mark): tx.now for mark in marks}:
        add(tx, [salt], hashes)


def buried(tx: Transaction, marks: Iterable[str]) -> dict[str, datetime]:
    """Those of the marks that were erased, and when. This costs nothing where nothing ever was."""
    if not tx.counters.salts:
        return {}
    hashes = {_hash(salt, mark): mark for mark in marks for salt in tx.counters.salts}
    rows = sorted(tx.rows(tombstones, hash=list(hashes)), key=lambda row: row.at)
    return {hashes[row.hash]: row.at for row in rows}


def add(tx: Transaction, salts: list[str], hashes: Mapping[str, datetime]) -> None:
    tx.counters.salts = list(dict.fromkeys(tx.counters.salts + salts))
    tx.update(workspaces, {"salts": tx.counters.salts})
    tx.delete(tombstones, hash=list(hashes))
    tx.insert(tombstones, [{"hash": digest, "at": at} for digest, at in hashes.items()])


def every(tx: Transaction) -> dict[str, datetime]:
    return dict(sorted((row.hash, row.at) for row in tx.rows(tombstones)))
