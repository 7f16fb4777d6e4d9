"""SQL databases, through SQLAlchemy. Values are always bound, and names always quoted."""

from __future__ import annotations

import math
import os
import ssl
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sql

from sojourn.blocks.bridge import Operation
from sojourn.connectors import schemes
from sojourn.connectors.connector import (
    ROWS_READ,
    Connector,
    Inbox,
    Refused,
    as_row,
    follow_each,
    is_this_machine,
    row_filter,
)
from sojourn.connectors.sql_tables import Table
from sojourn.errors import Fault

_ROWS_AT_ONCE = 2000
# A key that a subscription has passed over may belong to a transaction that has yet to commit.
_GAP_SECONDS = 300.0
_GAPS = 1000


class SqlConnector(Connector):
    batch = 20_000

    def __init__(self, url: str, settings: Mapping[str, Any], folder: Path, inbox: Inbox) -> None:
        super().__init__(url, settings, folder, inbox)
        scheme = schemes.scheme_of(url)
        self.path = folder / schemes.local_path(url) if scheme == "sqlite" else None
        try:
            address, arguments = self.address()
            self.engine = sql.create_engine(address, connect_args=arguments, hide_parameters=True)
        except ImportError as error:
            raise schemes.missing_library(scheme, error) from None
        except (sql.exc.ArgumentError, ValueError):
            raise Fault("this is no database URL", f"write it like {scheme}://user:${{PASSWORD}}@host/name") from None
        self.tables: dict[str, Table] = {}
        # The last key seen, and when each gap below it was found, by target.
        self.followed: dict[str, tuple[int, dict[int, float]]] = {}

    def address(self) -> tuple[sql.URL, dict[str, Any]]:
        if self.path is not None:
            return sql.URL.create("sqlite", database=str(self.path)), {"timeout": self.timeout}
        address = sql.make_url(self.url)
        if address.drivername in ("postgres", "postgresql"):
            address = address.set(drivername="postgresql+psycopg")
        if address.drivername not in ("postgresql+psycopg", "postgresql+psycopg2"):
            return address, {}
        seconds = math.ceil(self.timeout)
        arguments: dict[str, Any] = {
            "connect_timeout": seconds,
            "keepalives_idle": seconds,
            "tcp_user_timeout": 3000 * seconds,
            "sslcert": self.file("certificate"),
            "sslkey": self.file("key"),
        }
        # Left to itself, libpq accepts any certificate, or none.
        host = address.host or address.query.get("host") or os.environ.get("PGHOST", "")
        if "ca" in self.settings or not is_this_machine(str(host)):
            arguments["sslmode"] = "verify-full"
            if address.query.get("sslmode", "verify").startswith("verify"):  # type: ignore[union-attr]
                arguments["sslrootcert"] = self.file("ca") or ssl.get_default_verify_paths().cafile or "system"
        return address, {key: value for key, value in arguments.items() if value and key not in address.query}

    def open(self) -> None:
        with self.transaction():
            pass

    def close(self) -> None:
        self.tables.clear()
        self.engine.dispose()

    def explain(self, error: Exception) -> str:
        return str(getattr(error, "orig", error)).partition("\nLINE ")[0]

    @contextmanager
    def transaction(self) -> Iterator[sql.Connection]:
        if self.path is not None:
            self.path.parent.mkdir(parents=True, exist_ok=True)
        connection = self.engine.connect()
        try:
            with connection, connection.begin():
                yield connection
        except (sql.exc.SQLAlchemyError, Refused, OverflowError, UnicodeError) as error:
            # A table that was made in this transaction is gone again, and another may have been altered.
            self.tables.clear()
            if _may_pass(error):
                raise
            raise Refused(self.explain(error)) from None

    def _table(self, connection: sql.Connection, target: str) -> Table | None:
        if target not in self.tables and (found := Table.find(connection, target)):
            self.tables[target] = found
        return self.tables.get(target)

    def write(self, operations: Sequence[Operation]) -> None:
        # Rows of one shape go together, but never ahead of a row that came before them in their table.
        stretches: list[tuple[str, Any, list[dict[str, Any]]]] = []
        latest: dict[str, tuple[str, Any, list[dict[str, Any]]]] = {}
        for operation in operations:
            row, key = as_row(operation.value), operation.options.get("key")
            stretch = latest.get(operation.target)
            if stretch is None or stretch[1] != key or stretch[2][0].keys() != row.keys():
                stretch = latest[operation.target] = (operation.target, key, [])
                stretches.append(stretch)
            stretch[2].append(row)
        with self.transaction() as connection:
            for target, key, rows in stretches:
                keys = [] if key is None else [str(one) for one in (key if isinstance(key, list) else [key])]
                table = self._table(connection, target) or Table.create(connection, target, rows[0], keys)
                self.tables[target] = table = table.with_columns_for(connection, rows[0])
                table.store(connection, rows, keys)

    def read(self, target: str, options: Mapping[str, Any]) -> object:
        where, last = row_filter(options)
        with self.transaction() as connection:
            table = self._table(connection, target)
            if table is None:
                raise Refused("there is no such table")
            rows = table.newest(connection, where, last or ROWS_READ + 1, needs_order=last is not None)
        if len(rows) > ROWS_READ:
            raise Refused(f"it has more than {ROWS_READ:,} rows; choose some with WHERE or LAST")
        return rows

    def subscribe(self, target: str, position: Any) -> None:
        with self.transaction() as connection:
            table = self._table(connection, target)
            greatest = 0 if table is None else table.greatest_key(connection)
        if position is None:
            position = [greatest]
            self.inbox.reached(target, position)
        self.followed[target] = (position[0], dict.fromkeys(position[1:], time.monotonic()))

    def check(self) -> bool:
        if not self.followed:
            with self.transaction() as connection:
                connection.execute(sql.select(sql.literal_column("1")))
        return follow_each(self._follow, self.followed)

    def _follow(self, target: str) -> bool:
        last, gaps = self.followed[target]
        now = time.monotonic()
        gaps = {key: found for key, found in gaps.items() if now - found < _GAP_SECONDS}
        with self.transaction() as connection:
            table = self._table(connection, target)
            rows = [] if table is None else table.after(connection, last, list(gaps), _ROWS_AT_ONCE)
        for key, row in rows:
            gaps.pop(key, None)
            # SQLite has one writer at a time, so its keys commit in order.
            if key > last + 1 and self.path is None:
                gaps |= dict.fromkeys(range(max(last + 1, key - _GAPS), key), now)
                gaps = dict(list(gaps.items())[-_GAPS:])
            last = max(last, key)
            self.inbox.message(target, row, position=[last, *gaps])
        self.followed[target] = (last, gaps)
        return len(rows) == _ROWS_AT_ONCE

    def put_bytes(self, table: str, name: str, content: bytes) -> None:
        """Replaces, in one transaction, what is kept under the name."""
        shelf = _shelf(table)
        with self.transaction() as connection:
            shelf.create(connection, checkfirst=True)
            connection.execute(shelf.delete().where(shelf.c.name == name))
            connection.execute(shelf.insert().values(name=name, content=content))

    def get_bytes(self, table: str, name: str) -> bytes | None:
        shelf = _shelf(table)
        with self.transaction() as connection:
            if not sql.inspect(connection).has_table(table):
                return None
            found: bytes | None = connection.scalar(sql.select(shelf.c.content).where(shelf.c.name == name))
            return found


def _shelf(name: str) -> sql.Table:
    columns = sql.Column("name", sql.String(200), primary_key=True), sql.Column("content", sql.LargeBinary(2**32 - 1))
    return sql.Table(name, sql.MetaData(), *columns)


def _may_pass(error: Exception) -> bool:
    """Whether the fault lies with the database and not with the statement, so that it is worth trying again."""
    if not isinstance(error, sql.exc.DBAPIError):
        return False
    if error.connection_invalidated:
        return True
    if name := getattr(error.orig, "sqlite_errorname", ""):
        return not name.startswith(("SQLITE_ERROR", "SQLITE_CONSTRAINT", "SQLITE_MISMATCH", "SQLITE_TOOBIG"))
    state = getattr(error.orig, "sqlstate", None)
    # Connection, read-only standby, rollback, lack of resources, lock, operator and system.
    passing = ("08", "25006", "40", "53", "55P03", "57", "58")
    return state.startswith(passing) if state else isinstance(error, sql.exc.OperationalError)
