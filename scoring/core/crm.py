"""Reading what a CRM says about how a call went."""

import re

# The first that fits wins, so the denials come before the words that they deny.
RESULTS = {
    "wrong_number": r"(wrong|bad|invalid) (number|phone)|disconnected|not in service",
    "voicemail": r"voice ?mail|\b(vm|lvm|lm)\b|left (a |live )?message|answering machine",
    "no_answer": r"\b(no|not|never|didn'?t|couldn'?t|un) ?(answer|reach|connect|contact"
    r"|respon|avail|pick|success)|busy|missed|failed|attempted|no show|gatekeeper",
    "reached": r"reached|connected|answered|spoke|talked|completed|conversation|meeting|success",
}


def read_result(text: str) -> str:
    """One of our four results, or "" for words that name none of them."""
    words = " ".join(re.split(r"[\s_-]+", text.lower()))
    return next((ours for ours, pattern in RESULTS.items() if re.search(pattern, words)), "")
