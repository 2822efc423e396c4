"""An online shop. Customers order to their own rhythms, and may drop out after any order."""

import numpy as np
import pandas as pd

from accounts.core.simulation import texts
from accounts.core.simulation.book import Book, Tables, spell, write_ids
from accounts.core.simulation.days import NEVER, from_shop_clock, read_shop_clock, to_times
from accounts.core.simulation.dice import Dice
from accounts.core.simulation.people import describe_people, draw_places, name_accounts
from accounts.core.simulation.shape import Shape
from accounts.core.simulation.world import World

WAYS = ("none", "drifted", "late delivery", "refund")
LOYAL, DRIFTED, LATE, REFUND = range(4)
LIFETIME_DAYS = 420
ONE_OFF_SHARE = 0.3
REGULAR_DAYS = 60
PROMISED_DAYS = 4
_SAVABILITY = {
    "call": (0.9, 0.6, 2.3, 1.6),
    "review": (0.7, 0.5, 1.2, 2.0),
    "discount": (1.5, 1.2, 1.2, 0.8),
}


class Shop(World):
    """About `accounts` customers order in a month. Gaps are Weibull, on the seasonal shop clock."""

    prefix = "C"

    def list_accounts(self) -> pd.DataFrame:
        return self._describe(self.book)

    def _describe(self, book: Book) -> pd.DataFrame:
        dice = self._roll(0, book)
        return describe_people(self.prefix, dice, draw_places(dice), book.created)

    def _draw_customers(self, dice: Dice, created: np.ndarray, due: np.ndarray) -> Book:
        """`last` and `due` are on the shop clock; the two last order days are on the calendar."""
        return Book(
            len(created),
            key=dice.keys,
            created=created,
            gap=(32 * dice.spread("gap", 0.7)).clip(4, 180),
            regularity=1.1 + 1.6 * dice.uniform("regularity"),
            spend=22 * dice.spread("spend", 0.7),
            bad_courier=dice.flip("courier", 0.15),
            last=due,
            due=due,
            orders=0,
            last_day=-NEVER,
            day_before=-NEVER,
            way=LOYAL,
            safe_until=0,
            called=-NEVER,
        )

    def _open(self) -> None:
        dice = Dice(self.seed, 0, np.arange(round(self.size * 1.1)))
        created = self.day - 30 - 900 * dice.uniform("tenure") ** 2
        now = read_shop_clock(self.day)
        book = self.book = self._draw_customers(dice, created, np.full(len(created), now))
        book.orders[:] = 2
        book.last = now - book.gap * dice.uniform("since") ** 1.2
        waited = ((now - book.last) / book.gap) ** book.regularity
        book.due = book.last + book.gap * (waited - np.log(dice.uniform("due"))) ** (
            1 / book.regularity
        )
        self._refunds: list[pd.DataFrame] = []
        self._tickets: list[pd.DataFrame] = []

    def _live_week(self) -> Tables:
        book, known = self.book, 0 if self.day == self.first_day else len(self.book)
        start, end = read_shop_clock(self.day), read_shop_clock(self.day + 7)
        mean = self.size * 2.15 * self.shape.restlessness * (end - start) / LIFETIME_DAYS
        count = Dice(self.seed, self.day, np.arange(1)).count("sign-ups", np.array([mean]))[0]
        dice = Dice(self.seed, 0, len(book) + np.arange(count))
        first = start + (end - start) * dice.uniform("first order")
        book.extend(self._draw_customers(dice, from_shop_clock(first), first))
        orders = [self._order(np.flatnonzero(book.due < end))]
        while len(who := np.flatnonzero(book.due < end)):
            orders.append(self._order(who))
        orders.append(self._release(self._refunds, "ordered_at"))
        return {
            "accounts": self._describe(book[book.key[known:]]),
            "orders": pd.concat(orders).sort_values("ordered_at", kind="stable", ignore_index=True),
            "tickets": self._release(self._tickets, "created_at"),
        }

    def _release(self, waiting: list[pd.DataFrame], column: str) -> pd.DataFrame:
        """Take from `waiting` the rows whose time comes this week."""
        rows = pd.concat(waiting, ignore_index=True)
        due = rows[column] < pd.Timestamp(self.monday) + pd.Timedelta(days=7)
        waiting[:] = [rows[~due]]
        return rows[due].sort_values(column, kind="stable", ignore_index=True)

    def _order(self, who: np.ndarray) -> pd.DataFrame:
        """The lines of each one's next order. What follows from it is settled now."""
        book = self.book
        number = (who + 1000) * 10**4 + book.orders[who]
        dice = Dice(self.seed, 0, number, "order")
        day, hour = np.divmod(from_shop_clock(book.due[who]), 1)
        at = day + hour**0.6
        late = dice.flip("late", np.where(book.bad_courier[who], 0.25, 0.05))
        days = np.where(late, PROMISED_DAYS + 1, 1) + dice.uniform("transit") * np.where(late, 7, 3)
        refunded = dice.flip("refund", 0.05)
        self._plan_next(who, dice, day.astype(np.int64), late, refunded)

        lines = 1 + dice.count("lines", np.full(len(who), 0.9))
        order, rows = dice.repeat(lines)
        frame = pd.DataFrame(
            {
                "account_id": name_accounts(self.prefix, who).array.take(order),
                "order_id": write_ids("O", number).array.take(order),
                "ordered_at": to_times(at)[order],
                "quantity": 1 + rows.choose("quantity", (75, 17, 5, 3)),
                "unit_price": np.ceil(book.spend[who][order] * rows.spread("price", 0.5)) - 0.01,
                "currency": "USD",
                "promised_at": to_times(day + PROMISED_DAYS + 1)[order],
                "delivered_at": to_times(at + days)[order],
            }
        ).round({"unit_price": 2})
        returned = frame.iloc[(np.cumsum(lines) - 1)[refunded]]
        never = to_times(np.full(len(returned), NEVER))
        self._refunds.append(
            returned.assign(
                order_id=returned["order_id"] + "-R",
                ordered_at=to_times((at + days + 1 + 4 * dice.uniform("return"))[refunded]),
                quantity=-returned["quantity"],
                promised_at=never,
                delivered_at=never,
            )
        )
        self._complain(
            who, dice, np.where(late, day + PROMISED_DAYS + 1, at + days), late, refunded
        )
        return frame

    def _plan_next(
        self, who: np.ndarray, dice: Dice, day: np.ndarray, late: np.ndarray, refunded: np.ndarray
    ) -> None:
        book = self.book
        usual = book.gap[who] / LIFETIME_DAYS * 0.8 + ONE_OFF_SHARE * (book.orders[who] == 0)
        chances = np.column_stack([usual, 0.15 * late, 0.12 * refunded]) * self.shape.restlessness
        chances *= (book.safe_until[who] <= day)[:, None]
        loyal = (1 - chances.sum(axis=1)).clip(0.05)
        book.way[who] = dice.choose("drops out", np.column_stack([loyal, chances]))
        gap = book.gap[who] * (-np.log(dice.uniform("gap"))) ** (1 / book.regularity[who])
        book.last[who] = book.due[who]
        book.due[who] = np.where(book.way[who] == LOYAL, book.due[who] + gap, NEVER)
        book.orders[who] += 1
        new_day = day > book.last_day[who]
        book.day_before[who[new_day]] = book.last_day[who[new_day]]
        book.last_day[who] = day

    def _complain(
        self, who: np.ndarray, dice: Dice, at: np.ndarray, late: np.ndarray, refunded: np.ndarray
    ) -> None:
        topic = np.where(late, 1, 2 * refunded)
        chance = np.where(topic > 0, 0.25, 0.015) * (1 + (self.book.way[who] >= LATE))
        writes = dice.flip("writes", chance * self.shape.tickets / Shape.tickets)
        dice = dice[writes]
        at = at[writes] + dice.uniform("writes at")
        frame = {
            "account_id": name_accounts(self.prefix, who[writes]),
            "ticket_id": write_ids("T", dice.keys),
            "created_at": to_times(at),
            "resolved_at": to_times(at + 0.01 + 1.5 * dice.spread("wait", 1)),
            "priority": spell(("normal", "high", "normal"), topic[writes]),
            "text": texts.compose(texts.SHOP_TICKETS, topic[writes], dice),
        }
        self._tickets.append(pd.DataFrame(frame))

    def _find_population(self) -> np.ndarray:
        return self.book.day_before >= self.day - REGULAR_DAYS

    def _foresee(self, book: Book, horizon: int) -> pd.DataFrame:
        now, end = read_shop_clock(self.day), read_shop_clock(self.day + horizon)
        so_far, by_end = (((t - book.last) / book.gap) ** book.regularity for t in (now, end))
        truth = {
            "way": spell(WAYS, book.way),
            "value": (book.spend * 2.6 * 365 / (0.9 * book.gap)).round(2),
            "risk": np.where(book.way == LOYAL, np.exp(so_far - by_end), 1),
            "would_leave": book.due >= end,
        }
        return pd.DataFrame(truth)

    def _weigh_savability(self, book: Book, offer: str) -> np.ndarray:
        return np.array(_SAVABILITY[offer])[book.way]

    def _save(self, who: np.ndarray) -> None:
        """An order this week, and no dropping out for 14 weeks."""
        book = self.book
        start, end = read_shop_clock(self.day), read_shop_clock(self.day + 7)
        soon = start + (end - start) * self._roll(self.day)[who].uniform("won back")
        book.due[who] = np.minimum(book.due[who], soon)
        book.safe_until[who] = self.day + 98
