"""The Data page: uploads, history, matching and sources."""
