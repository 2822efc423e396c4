"""Whom a call changes. See docs/uplift.md."""
