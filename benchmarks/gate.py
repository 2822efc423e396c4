"""How often the gate holds a stopped feed, and a healthy week, on simulated and public data.

    python -m benchmarks.gate [--seeds 20] [--data FOLDER]

Only the checks that can hold a list are run, so no model is trained.
"""

SIZES = (300, 1500, 6000)
