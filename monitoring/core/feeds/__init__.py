"""Whether each table, and each source, region and segment of it, still delivers its rows."""
