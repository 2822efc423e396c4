"""A simulated company with a team and months of history, in a home of its own."""
