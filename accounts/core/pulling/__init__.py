"""Fetching rows from watched folders and from other databases."""
