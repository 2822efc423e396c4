"""Ticket and note text, from a small grammar. Tones share their openings, topics and many words."""

import re

import numpy as np
import pandas as pd

from accounts.core.simulation.dice import Dice

TONES = ("neutral", "warm", "mixed", "angry", "looking elsewhere")
TICKETS = tuple(
    f"<hello><{body}><aside><bye>" for body in ("ask", "thank", "mixed", "complain", "shop around")
)
NOTES = tuple(f"<met> <{body}><next>" for body in ("routine", "glad", "torn", "upset", "drifting"))
SHOP_TICKETS = tuple(f"<hello><{body}><bye>" for body in ("order query", "late", "faulty"))

_RULES = {
    "hello": "|||Hi, |Hello. |Hi team, |Good morning. |Quick one: |Following up. ",
    "bye": "|||| Thanks.| Please advise.| Thank you!| Let me know.| Regards.| Any update?",
    "aside": "|||||| It affects <team>.| We need this by <day>.| Screenshot attached."
    "| This is for <team>.| I have copied in <person>.",
    "thing": "the export|the dashboard|search|the mobile app|single sign-on|the API"
    "|the weekly report|the calendar sync|the import tool|billing|the approval flow|the audit log"
    "|bulk editing|the report builder|the email digest|the permissions page",
    "broken": "is broken|keeps timing out|is very slow|shows the wrong numbers"
    "|fails with an error|has stopped working|loses our changes|crashes|is not loading"
    "|does not work as documented",
    "good": "great|really useful|a big improvement|excellent|much faster now|not bad at all"
    "|just what we needed|working well",
    "team": "finance|the sales team|operations|the marketing team|the whole office|the warehouse",
    "person": "our admin|the finance director|their team lead|the head of operations"
    "|the IT manager",
    "day": "Monday|Tuesday|Thursday|Friday|month end|next week",
    "rival": "Planwick|Tasklane|Orbitdesk|Fieldnote HQ|another vendor|a competitor|a cheaper tool",
    "task": "add a user|change the billing address|schedule a report|restore a deleted record"
    "|set up <thing>|cancel a scheduled report|reset a password|rename a workspace"
    "|import our old data from <rival>|export last quarter's figures",
    "span": "two days|a week|ten days|three weeks|a month",
    "ask": "How do I <task>?|Is there a guide to <thing>?|Could you help us <task>?"
    "|We would like to <task>.|Not urgent, but <thing> <broken> on one laptop."
    "|Can <team> get access to <thing>?|Please send a copy of our last invoice."
    "|No problem so far, just checking how to <task>.",
    "thank": "Thanks for the quick fix, <thing> is <good>.|We love <thing>. How do I <task>?"
    "|<thing> was broken yesterday but it is <good> today.|No complaints, <thing> is <good>."
    "|We moved from <rival> and <thing> is <good>."
    "|<team> says <thing> is <good>. Can we add seats?",
    "mixed": "This is great but <thing> <broken>.|<thing> is <good>, but <thing> <broken>."
    "|We like the product, however <thing> <broken> and <team> has noticed."
    "|Thanks for your help, but <thing> still <needs work>."
    "|I appreciate the reply. Sadly <thing> <broken> again.|Great, now <thing> <broken> too.",
    "needs work": "is not fixed|does not do what we need|fails most mornings|needs a workaround",
    "complain": "<thing> <broken>. <anger>|<thing> <broken> and it has been <span>. <anger>"
    "|<anger> <thing> <broken>.|For the third time, <thing> <broken>.|<thing> <broken>."
    "|We have waited <span> and <thing> still <needs work>.",
    "anger": "This is unacceptable.|I am really frustrated.|Please escalate this."
    "|Not good enough.|We cannot work like this.|Nobody has replied.|This is costing us time."
    "|I am not happy.",
    "shop around": "How do we export all of our data?|When does our contract end?"
    "|We are comparing you with <rival>, as <thing> <needs work>.|What notice do we have to give?"
    "|<rival> includes <thing> for less. Can you match that?|Can we move to fewer seats?"
    "|<person> is asking whether we still need this.|We are reviewing all our software costs.",
    "met": "Spoke to <contact>.|Call with <contact>.|Email from <contact>.|Quarterly review."
    "|Check-in.|Short chat with <contact>.|Met <contact> online.",
    "contact": "their admin|the finance director|the team lead|the head of operations|our sponsor",
    "next": "||| Follow up by <day>.| Sent the guide to <thing>.| Will check again in <span>."
    "| Passed to support.| No action needed.",
    "routine": "Walked through <thing>.|Updated the billing contact.|Nothing new to report."
    "|They asked how to <task>.|Training booked for <team>.|Quiet period, people are on leave."
    "|No concerns raised.|Confirmed the seat count.",
    "glad": "They say <thing> is <good>.|Rolling out to <team> soon.|Happy to be a reference."
    "|They looked at <rival> and prefer us."
    "|The problem with <thing> is solved and they are pleased."
    "|Not planning to leave, may add seats.|Budget approved for next year.",
    "torn": "Friendly, but <thing> <broken>.|They like <thing> but <team> has not taken it up."
    "|Happy with support, less so with the price.|Fine overall, although <thing> <needs work>."
    "|They say it is <good> but struggle to show the value.",
    "upset": "Unhappy that <thing> <broken>.|Frustrated after waiting <span> for a fix."
    "|Difficult call: <thing> still <needs work>.|They want a credit and a word with a manager."
    "|Not satisfied with our response times.",
    "drifting": "They are comparing us with <rival>.|Budget is under review."
    "|They had a demo of <rival>.|Our main contact has moved on and nobody has taken over."
    "|They asked about notice terms.|<team> has gone back to spreadsheets."
    "|New management wants fewer tools.|They would not commit to renewing.",
    "item": "the lamp|the blue jacket|one of the mugs|the coffee grinder|the rug|the gift set",
    "order query": "Can I change the delivery address?|Is <item> coming back in stock?"
    "|I love <item>. Does it come in other colours?|Please send me a receipt."
    "|My discount code did not work, but no harm done.",
    "late": "My parcel is late. <anger>|Where is my order? It was due <span> ago."
    "|<item> is lovely but it came far too late.|Tracking has not moved for days.",
    "faulty": "<item> arrived damaged. <anger>|I would like to return <item>."
    "|Quick delivery, but <item> is not as described.|You sent the wrong size.",
}
_SLOT = re.compile(r"<([a-z ]+)>")
_GRAMMAR = {name: [_SLOT.split(way) for way in rule.split("|")] for name, rule in _RULES.items()}
_SENTENCE_START = re.compile(r"(?:^|[.?!] )[a-z]")
_AFTER_COMMA = re.compile(r", (?!I\b)[A-Z](?!lanwick|asklane|rbitdesk|ieldnote)")


def compose(patterns: tuple[str, ...], chosen: np.ndarray, dice: Dice) -> pd.Series:
    """A text a die, from its `chosen` pattern."""
    parsed = [_SLOT.split(pattern) for pattern in patterns]
    lucks = zip(chosen.tolist(), dice.bits("words").tolist(), strict=True)
    return pd.Series([_tidy(_expand(parsed[n], luck)[0]) for n, luck in lucks], dtype="str")


def _expand(parts: list[str], luck: int) -> tuple[str, int]:
    """Fill the slots (odd positions), spending the digits of `luck` on each choice."""
    text = parts[0]
    for slot, words in zip(parts[1::2], parts[2::2], strict=True):
        luck, choice = divmod(luck, len(_GRAMMAR[slot]))
        filling, luck = _expand(_GRAMMAR[slot][choice], luck)
        text += filling + words
    return text, luck


def _tidy(text: str) -> str:
    text = _AFTER_COMMA.sub(lambda found: found[0].lower(), text)
    return _SENTENCE_START.sub(lambda found: found[0].upper(), text)
