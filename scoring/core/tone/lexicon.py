"""The tone of an English text from a fixed list of phrases, which needs no outcomes."""

import re
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

LEXICON = Path(__file__).with_suffix(".txt")
NEGATION = re.compile(
    r"no|not|never|without|nothing|neither|nor|(do|does|did|is|are|was|were|wo|would|has|have)nt"
)
NEGATION_REACH = 3
"""In words, within a clause."""
MOST_RISK = 4
LONGEST_LINE = 160
SHORT_TEXT = 120
"""In characters. A text this short is quoted whole, as its worst sentence may say little alone."""
WORD = re.compile(r"[^\W\d_]+")
SENTENCE_END = re.compile(r"(?<=[.!?])\s+|[\r\n]+")
CLAUSE_END = re.compile(r"[,;:.!?()\u2013\u2014]|\s-\s|\b(?:but|however|although|though|and)\b")


class Tone(NamedTuple):
    risk: float
    """From -1 (pleased) through 0 to 4 (leaving)."""
    line: str
    """A long text's worst sentence, or else how the text begins."""


def read_tone(text: str) -> Tone:
    """Praise never offsets a complaint: it counts only in a text that has none."""
    sentences = [sentence for sentence in SENTENCE_END.split(text) if sentence.strip()]
    weights = [weigh_phrases(sentence) for sentence in sentences]
    risks = [sum(weight for weight in found if weight > 0) for found in weights]
    if not any(risks):
        return Tone(-1 if any(map(any, weights)) else 0, shorten(text))
    worst = max(max(found) for found in weights if found)
    # Many small complaints add up, slowly, and never to a threat to leave.
    risk = min(MOST_RISK, worst + 1 - 0.5 ** ((sum(risks) - worst) / 2))
    line = text if len(text) <= SHORT_TEXT else sentences[risks.index(max(risks))]
    return Tone(risk, shorten(line))


@lru_cache(1 << 16)  # Greetings, signatures and form text recur.
def weigh_phrases(sentence: str) -> list[int]:
    """The weight of each phrase. Negated, "not happy" is a complaint and "no bugs" is nothing."""
    weights = []
    for clause in CLAUSE_END.split(sentence.lower()):
        words, at, negated_until = split_words(clause), 0, 0
        if not any(map(_list_phrases, words)):
            continue
        while at < len(words):
            length, weight = _match_phrase(words, at)
            if length and at < negated_until:
                weight = 2 if weight < 0 else 0
            elif not length and NEGATION.fullmatch(words[at]):
                negated_until = at + 1 + NEGATION_REACH
            weights += [weight] if weight else []
            at += length or 1
    return weights


def split_words(text: str) -> list[str]:
    return WORD.findall(text.lower().replace("'", "").replace("\u2019", ""))


def shorten(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= LONGEST_LINE else line[:LONGEST_LINE].rsplit(" ", 1)[0] + "…"


def _match_phrase(words: list[str], at: int) -> tuple[int, int]:
    """The length and weight of the longest phrase that starts at `at`, or zeros."""
    for phrase, weight in _list_phrases(words[at]):
        found = words[at : at + len(phrase)]
        if len(found) == len(phrase) and all(map(_fits, found, phrase)):
            return len(phrase), weight
    return 0, 0


@lru_cache(1 << 16)
def _list_phrases(word: str) -> list[tuple[list[str], int]]:
    """Those that can start with `word`."""
    return [entry for entry in _load_phrases() if _fits(word, entry[0][0])]


def _fits(word: str, pattern: str) -> bool:
    return word.startswith(pattern[:-1]) if pattern[-1] == "*" else word == pattern


@cache
def _load_phrases() -> list[tuple[list[str], int]]:
    """Phrases and their weights, the longest first."""
    phrases, weight = [], 0
    for line in LEXICON.read_text("utf-8").splitlines():
        if heading := re.match(r"\[(-?\d)]", line):
            weight = int(heading[1])
        elif line and not line.startswith("#"):
            phrases += [(phrase.split(), weight) for phrase in line.split(",")]
    return sorted(phrases, key=lambda entry: -len(entry[0]))
