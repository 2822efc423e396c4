"""Opening the cluster, and giving it every input table."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa

from accounts.core.engine import Engine, render_sql
from accounts.core.errors import Refused
from accounts.core.reading.names import fold_word, list_words
from accounts.core.settings import Settings
from accounts.core.spark.engine import SparkEngine, send_table
from accounts.core.spark.store import SparkStore
from accounts.core.store import open_tables
from accounts.core.storing.views import VERSIONS
from accounts.core.tables import SQL_TYPES, TABLES, Table

SQL = Path(__file__).with_name("sql")
MOST_WORDS = 200


@contextmanager
def open_spark_tables(store: SparkStore, settings: Settings) -> Iterator[Engine]:
    """As `open_tables`, on Spark. An imported table is sent there when a query needs it."""
    try:
        from pyspark.errors import PySparkException
        from pyspark.sql import SparkSession
    except ImportError:
        raise Refused(
            "CALLSHEET_SPARK_URL is set, but Callsheet was installed without its `spark` extra."
        ) from None
    try:
        builder = SparkSession.builder
        is_connect = store.url.startswith("sc://")
        builder = builder.remote(store.url) if is_connect else builder.master(store.url)
        if not is_connect:
            builder.config(map={"spark.ui.showConsoleProgress": False, "spark.log.level": "ERROR"})
        spark = builder.appName("callsheet").getOrCreate()
        spark.conf.set("spark.sql.session.timeZone", settings.timezone)
        spark.conf.set("spark.sql.timestampType", "TIMESTAMP_NTZ")
        with open_tables(store, settings) as local:
            yield SparkEngine(local, spark, partial(find_table, spark, local, store, settings))
    except PySparkException as error:
        cause = str(error).strip().splitlines()[0]
        raise Refused(f"Spark could not do the work: {cause}") from error


def find_table(spark: Any, local: Engine, store: SparkStore, settings: Settings, name: str) -> Any:
    table = TABLES[VERSIONS.get(name, name)]
    place = store.remote.get(table.name)
    if place is None:
        return send_table(spark, local.connection.table(name).to_arrow_table())
    frame = spark.read.parquet(place) if "/" in place else spark.read.table(place)
    given = {column.lower() for column in frame.columns}
    if missing := [column for column in table.required if column not in given]:
        raise Refused(
            f"{place} has no column {missing[0]}, which {table.name} needs. "
            "Give Callsheet a view with its own column names."
        )
    if "currency" in given:
        check_currency(frame, place, settings)
    for column in table.columns:
        if column.words and column.name in given:
            words = translate_words(frame, table, column.name, column.words)
            send_table(spark, words).createOrReplaceTempView(f"{table.name}_{column.name}_words")
    frame.createOrReplaceTempView(f"given_{table.name}")
    values = {"given": given, "sql_types": SQL_TYPES, "wants_versions": name in VERSIONS}
    return spark.sql(render_sql(SQL / "remote_table.sql", table=table, **values))


def check_currency(frame: Any, place: str, settings: Settings) -> None:
    codes = {code.upper() for code in list_values(frame, "currency")} | {settings.currency} - {""}
    if len(codes) > 1:
        raise Refused(
            f"{place} needs converting between {' and '.join(sorted(codes))}. Money on Spark must "
            "be in the ranking currency: convert it in a view."
        )


def translate_words(frame: Any, table: Table, column: str, vocabulary: str) -> pa.Table:
    """Our word for each of a column's own, such as `cancelled` for `Canceled`."""
    known, theirs = list_words(vocabulary), list_values(frame, column)
    if unknown := [word for word in theirs if fold_word(word) not in known]:
        raise Refused(
            f"{table.name}.{column} on Spark holds “{unknown[0]}”. "
            f"It must be one of: {', '.join(dict.fromkeys(known.values()))}."
        )
    ours = [known[fold_word(word)] for word in theirs]
    return pa.table({"theirs": pa.array(theirs, pa.string()), "ours": pa.array(ours, pa.string())})


def list_values(frame: Any, column: str) -> list[str]:
    rows = frame.select(column).distinct().limit(MOST_WORDS).collect()
    return sorted(str(value) for (value,) in rows if value not in (None, ""))
