"""Invented firms and people. Phone numbers are from ranges reserved for fiction."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from accounts.core.simulation.book import spell, write_ids
from accounts.core.simulation.days import to_times
from accounts.core.simulation.dice import Dice


class Place(NamedTuple):
    region: str
    timezone: str
    utc_offset: int
    share: float
    legal_form: str
    phone_prefix: str
    phone_digits: int


PLACES = (
    Place("North America", "America/New_York", -5, 0.22, "Inc", "+1 212 555 01", 2),
    Place("North America", "America/Chicago", -6, 0.10, "LLC", "+1 312 555 01", 2),
    Place("North America", "America/Los_Angeles", -8, 0.12, "Inc", "+1 415 555 01", 2),
    Place("UK and Ireland", "Europe/London", 0, 0.20, "Ltd", "+44 20 7946 0", 3),
    Place("Europe", "Europe/Berlin", 1, 0.13, "GmbH", "+49 30 23125 ", 3),
    Place("Europe", "Europe/Paris", 1, 0.10, "SAS", "+33 1 99 00 ", 4),
    Place("Asia Pacific", "Australia/Sydney", 10, 0.13, "Pty Ltd", "+61 2 5550 ", 4),
)
REGIONS = tuple(dict.fromkeys(place.region for place in PLACES))
UTC_OFFSET = np.array([place.utc_offset for place in PLACES])
OWNERS = (
    *("Maya Okafor", "Daniel Reyes", "Grace Whitlock", "Tom Ashdown"),
    *("Priya Nair", "Lena Hartmann", "Hugo Marchand", "Isla Tanaka"),
)
_OWNERS_BY_PLACE = np.array([(0, 1), (1, 2), (2, 0), (3, 4), (5, 5), (6, 6), (7, 7)])

_list_words = str.split
_STEMS = _list_words("""
    Alder Amber Ash Bay Birch Black Blue Bram Bright Cald Cedar Clear Copper Crane Dun East Elm
    Ever Fair Fern Flint Fox Glen Gold Green Hart Haw Hazel High Holly Iron Kings Lark Lin Maple
    Marl North Oak Pen Pine Quill Raven Red Rook Rose Silver Stone Thorn West Wren
""")
_ENDINGS = _list_words("""
    bank bourne bridge brook bury combe crest croft dale field ford gate grove haven hill hurst
    lake leigh line mere mont moor point ridge stead ton vale view water well wick wood
""")
_TRADES = _list_words("""
    Advisory Analytics Architects Bakeries Biotech Brewing Capital Clinics Construction
    Consulting Dental Design Energy Engineering Events Foods Freight Health Hotels Insurance
    Interiors Labs Learning Legal Logistics Marine Media Motors Outfitters Packaging Partners
    Print Property Publishing Recruitment Robotics Software Studios Textiles Travel
""")
_BRANCHES = ("Services", "Digital", "International", "Retail", "Research", "Operations")
_GIVEN = _list_words("""
    Aisha Alex Amara Ana Ben Camille Carlos Chloe Dev Elena Emeka Emma Farah Felix Hana Ines
    Ivan Jack Jonas Julia Kenji Laura Leo Liam Lucia Marco Mei Nadia Noah Olivia Omar Paul Rosa
    Ruth Sam Sofia Theo Yara Yusuf Zoe
""")
_FAMILY = _list_words("""
    Abbott Adeyemi Baker Becker Brennan Campos Chen Costa Dubois Ellis Fischer Foster Garcia
    Gupta Haddad Hughes Ito Jensen Kaur Keller Kim Kowalski Lambert Lopez Mensah Moreau Murphy
    Nguyen Novak Olsen Patel Quinn Rossi Santos Shah Silva Turner Vogel Walsh Young
""")
_FIRST_NUMBER = 100001


def draw_places(dice: Dice) -> np.ndarray:
    return dice.choose("place", [place.share for place in PLACES])


def name_accounts(prefix: str, keys: np.ndarray) -> pd.Series:
    return write_ids(prefix, keys + _FIRST_NUMBER)


def read_account_id(prefix: str, account_id: str) -> int:
    """The key behind an id, or a negative number."""
    number = account_id.removeprefix(prefix)
    known = account_id.startswith(prefix) and number.isdecimal()
    return int(number) - _FIRST_NUMBER if known else -1


def describe_people(
    prefix: str, dice: Dice, place: np.ndarray, created: np.ndarray
) -> pd.DataFrame:
    """`accounts` rows for private customers."""
    name = spell(_GIVEN, dice.between("given name", 0, len(_GIVEN))) + " "
    name += spell(_FAMILY, dice.between("family name", 0, len(_FAMILY)))
    numbers = 10 ** np.array([found.phone_digits for found in PLACES])[place]
    line = write_ids("", numbers + dice.between("phone", 0, numbers)).str.slice(1)
    mailbox = name.str.lower().str.replace(" ", ".")
    return pd.DataFrame(
        {
            "account_id": name_accounts(prefix, dice.keys),
            "name": name,
            "created_at": to_times(created),
            "region": spell([found.region for found in PLACES], place),
            "email": mailbox + write_ids("", dice.keys) + "@example.com",
            "phone": spell([found.phone_prefix for found in PLACES], place) + line,
            "timezone": spell([found.timezone for found in PLACES], place),
            "do_not_call": dice.flip("do not call", 0.01),
        }
    )


def describe_firms(
    dice: Dice, place: np.ndarray, created: np.ndarray, parent: np.ndarray, staff: np.ndarray
) -> pd.DataFrame:
    """`accounts` rows for firms. A child (`parent` is not negative) is named after its parent."""
    frame = describe_people("A", dice, place, created)
    child = parent >= 0
    # Stepping by a prime visits every combination of words before any comes again.
    number = (np.where(child, parent, dice.keys) + dice.seed % 9973 * 101) * 7919
    number, stem = np.divmod(number, len(_STEMS))
    number, ending = np.divmod(number, len(_ENDINGS))
    brand = spell(_STEMS, stem) + spell(_ENDINGS, ending) + " "
    brand += spell(_TRADES, number % len(_TRADES))
    branch = (" " + spell(_BRANCHES, dice.keys % len(_BRANCHES))).where(child, "")
    form = " " + spell([found.legal_form for found in PLACES], place)
    domain = brand.str.lower().str.replace(" ", "-") + ".example"
    return frame.assign(
        name=brand + branch + form.where(dice.flip("legal form", 0.5), ""),
        owner=spell(OWNERS, _OWNERS_BY_PLACE[place, dice.between("owner", 0, 2)]),
        segment=spell(("Small business", "Mid-market", "Enterprise"), np.digitize(staff, (12, 50))),
        parent_id=name_accounts("A", parent).where(child),
        contact_name=frame["name"],
        email=frame["name"].str.lower().str.replace(" ", ".") + "@" + domain,
    )
