"""A digest of the imported tables with one row an account, so that a page need not scan them."""
