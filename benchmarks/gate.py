"""How often the gate holds a stopped feed, and a healthy week, on simulated and public data.

    python -m benchmarks.gate [--seeds 20] [--data FOLDER]

Only the checks that can hold a list are run, so no model is trained.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from accounts.core.calendar import WEEK
from accounts.core.settings import Settings
from accounts.core.simulation import Fault, damage, simulate
from accounts.core.simulation.faults import SOURCES
from accounts.core.simulation.people import REGIONS
from accounts.core.store import Store, store_frames
from monitoring.core.feeds.check import FeedReport, check_feeds
from scoring.core.panel import open_panel

SIZES = (300, 1500, 6000)
