"""Names and words as other people spell them."""

import re
import tomllib
import unicodedata
from functools import cache
from pathlib import Path
from typing import Any

from babel.numbers import list_currencies

from accounts.core.tables import TABLES

_PRIVATE = re.compile(
    r"\b(card|cc) ?(number|num|no|last ?4|exp|fingerprint|id|name|holder)"
    r"|^(credit )?card$|\b(cvv|cvc|iban|last ?4|street)\b|\baddress(?! (country|state))"
)


@cache
def load_toml(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text("utf-8"))


@cache
def list_currency_codes() -> frozenset[str]:
    return frozenset(list_currencies())


def fold_name(header: str) -> str:
    """A header without its case, spacing, punctuation or a note of its zone or currency."""
    name = unicodedata.normalize("NFKC", header).casefold()
    name = re.sub(r"\((utc|gmt|[$€£]|usd|eur|gbp|aud|cad|chf|jpy)\)", "", name)
    return re.sub(r"[\W_]+", "", name) or name.strip()


def says_utc(header: str) -> bool:
    return bool(re.search(r"[ (_](utc|gmt)\)?$", header.lower()))


def find_currency(header: str) -> str:
    """The currency that a money column's header names, as in `AUD` or `Amount (EUR)`."""
    found = re.search(r"(?:^|\(|_| )([A-Z]{3}|usd|eur|gbp|aud|cad|chf|jpy)\)?$", header)
    code = found[1].upper() if found else ""
    return code if code in list_currency_codes() - {"ALL", "TOP"} else ""


def is_private(header: str) -> bool:
    """Whether the column holds a card or an address, which is never stored."""
    spaced = re.sub(r"[\W_]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header)).lower()
    return bool(_PRIVATE.search(spaced))


@cache
def list_synonyms(table: str, column: str) -> tuple[str, ...]:
    names = load_toml("names")
    return tuple(map(fold_name, [*names["any"].get(column, []), *names[table].get(column, [])]))


@cache
def list_known_names() -> frozenset[str]:
    """Every folded header that means something in some table."""
    pairs = [(table.name, column.name) for table in TABLES.values() for column in table.inputs]
    return frozenset(name for pair in pairs for name in (fold_name(pair[1]), *list_synonyms(*pair)))


def fold_word(word: str) -> str:
    return re.sub(r"[ _-]+", " ", word.strip().lower().rstrip("."))


@cache
def list_words(vocabulary: str) -> dict[str, str]:
    """Our word for each folded word that the vocabulary knows."""
    if vocabulary == "change_status":
        # A log must keep these rows: each ends the state before it.
        never_paid = {"incomplete": "trial", "future": "trial", "incomplete expired": "cancelled"}
        return list_words("status") | never_paid
    words = load_toml("words")[vocabulary]
    return {fold_word(theirs): ours for ours in words for theirs in [ours, *words[ours]]}
