"""What a business customer is like on the day it signs up."""

import numpy as np

from accounts.core.simulation.book import Book
from accounts.core.simulation.days import NEVER, find_renewal
from accounts.core.simulation.dice import Dice
from accounts.core.simulation.people import draw_places
from accounts.core.simulation.shape import Shape

STATUSES = ("trial", "active", "past_due", "paused", "cancelled")
TRIAL, ACTIVE, PAST_DUE, PAUSED, CANCELLED, WAITING = range(6)
PLANS = ("Starter", "Team", "Business", "Enterprise")
SEAT_PRICES = np.array([15.0, 24.0, 39.0, 55.0])
TRIAL_DAYS, TRIAL_SHARE, TRIAL_CONVERSION = 14, 0.6, 0.6
FAMILY_BLOCK = 40


def draw_firms(dice: Dice, shape: Shape, started: np.ndarray) -> Book:
    """Firms that are waiting to sign up on the day `started`."""
    size = dice.normal("size")
    seats = np.rint(shape.seats * np.exp(size)).clip(1, 5000).astype(np.int64)
    plan = np.digitize(size + 0.6 * dice.normal("plan"), (-0.5, 0.8, 1.9))
    odds = shape.annual_share * np.exp(0.7 * size)
    term = np.where(dice.flip("annual", odds / (odds + 1 - shape.annual_share)), 12, 1)
    discount = np.where(term == 12, 0.85, 1) * (1 - 0.05 * dice.choose("discount", (7, 1, 1, 1)))
    in_block = dice.keys % FAMILY_BLOCK
    child = (in_block > 0) & (in_block < 4) & dice.flip("child", 0.35)
    parent = np.where(child, dice.keys - in_block, -1)
    family = Dice(dice.seed, dice.time, np.where(child, parent, dice.keys))
    engagement = dice.normal("engagement")
    relative_size = (seats / shape.seats) ** 0.55 / 1.16
    return Book(
        len(seats),
        key=dice.keys,
        parent=parent,
        place=draw_places(family),
        created=started + 0.2 + 0.04 * dice.uniform("created"),
        staff=seats,
        # Habits, which never change.
        appetite=shape.usage * relative_size * np.exp(0.35 * engagement + 0.05),
        seat_use=(0.7 + 0.12 * engagement + 0.12 * dice.normal("seat use")).clip(0.2, 1),
        mobile=0.75 * dice.uniform("mobile") ** 2,
        ios=dice.uniform("ios") ** 0.7,
        depth=dice.normal("depth"),
        builder=dice.flip("builder", 0.15),
        chatty=shape.tickets * 7 / 30 * relative_size**0.5 * dice.spread("chatty", 0.75),
        usual_tickets=shape.tickets * 7 / 30,
        grumpy=dice.flip("grumpy", 0.08),
        frailty=dice.spread("frailty", 0.35) * np.exp(-0.15 * size - 0.2 * engagement),
        # The contract. Days in the future are appointments; NEVER is none.
        status=WAITING,
        spell=0,
        started=started,
        plan=plan,
        term=term,
        seats=seats,
        price=SEAT_PRICES[plan] * discount,
        add_on=np.where(dice.flip("add-on", 0.05), 49.0 + 50 * plan, 0),
        renews=find_renewal(started, term, started),
        trial_ends=NEVER,
        ends=NEVER,
        involuntary=False,
        withdraws=NEVER,
        resumes=NEVER,
        invoiced=0,
        owed=0.0,
        retries=NEVER,
        failures_left=0,
        # The mood.
        way=0,
        age=0,
        severity=0.0,
        strain=np.zeros(len(seats)),
        shown_way=0,
        swing=0.19 * dice.normal("swing"),
        away_until=0,
        busy_until=0,
        safe_until=0,
        called=-NEVER,
    )
