"""From typed rows to Parquet, and from Parquet to the tables that queries see."""
