"""Teach the interpreter the clients of warehouses and databases, whose cursors give a query's table."""

from codebias_metrics.interpreter import Call, Library, Object, Value

LIBRARY = Library(
    also="databricks snowflake redshift_connector trino pyathena psycopg pymysql mysql pyodbc oracledb",
    needs_import=True,
    precedence=6,
)


@LIBRARY.function("connect")
def _connect(call: Call) -> Value:
    return Object("database")


@LIBRARY.method("database", "fetchall_arrow fetch_arrow_all fetch_arrow_table arrow")
@LIBRARY.method("database", "fetch_pandas_all fetch_dataframe fetch_df as_pandas to_df")
def _fetch_table(call: Call) -> Value | None:
    return call.subject.parts.get("result") and call.m.call_method(call.receiver, "df", [])
