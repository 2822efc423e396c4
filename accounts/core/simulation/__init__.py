"""Simulated businesses that keep their hidden truth. See docs/simulator.md."""

from accounts.core.simulation.book import Tables, join_tables
from accounts.core.simulation.company import Company
from accounts.core.simulation.faults import FAULTS, Fault, damage
from accounts.core.simulation.files import write_tables
from accounts.core.simulation.history import KINDS, History, simulate
from accounts.core.simulation.people import OWNERS, REGIONS
from accounts.core.simulation.shape import Shape
from accounts.core.simulation.shop import Shop
from accounts.core.simulation.world import OFFERS

__all__ = [
    "FAULTS",
    "KINDS",
    "OFFERS",
    "OWNERS",
    "REGIONS",
    "Company",
    "Fault",
    "History",
    "Shape",
    "Shop",
    "Tables",
    "damage",
    "join_tables",
    "simulate",
    "write_tables",
]
