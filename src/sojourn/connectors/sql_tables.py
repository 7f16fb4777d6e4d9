"""One SQL table, whose rows are a model's objects."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import sqlalchemy as sql

from sojourn.connectors.connector import Refused
from sojourn.connectors.payloads import simplified

# The key of the tables that a bridge makes. Only such a table is ever altered.
OWN_KEY = "row_id"


def _split(target: str) -> tuple[str | None, str]:
    schema, _, name = target.rpartition(".")
    if not name or not target.isprintable():
        raise Refused("this is no table's name")
    return schema or None, name


def _column(name: str, value: object) -> sql.Column[Any]:
    if not name or not name.isprintable():
        raise Refused(f"{name!r} is no column's name")
    if isinstance(value, list | dict):
        return sql.Column(name, sql.JSON)
    # A number that is whole in the first row need not be in the next.
    number: Any = sql.Double().with_variant(sql.Numeric(), "sqlite")
    return sql.Column(name, sql.Text if isinstance(value, str) else number)


class Table:
    """Its statements carry no types, so that the database itself reads a text as a date or a UUID."""

    def __init__(self, target: str, types: Mapping[str, object], primary: Sequence[str], is_sqlite: bool) -> None:
        self.target = target
        schema, name = _split(target)
        self.clause = sql.table(name, *map(sql.column, types), schema=schema)
        self.names = {name.casefold(): name for name in types}
        self.json = {name for name, kind in types.items() if is_sqlite and isinstance(kind, sql.JSON)}
        self.flags = {name for name, kind in types.items() if isinstance(kind, sql.Boolean)}
        self.is_own = list(primary) == [OWN_KEY]
        self.order: list[sql.ColumnElement[Any]] = [self.clause.c[name] for name in primary]
        self.counts_up = len(primary) == 1 and isinstance(types[primary[0]], sql.Integer)
        if is_sqlite and not primary:
            self.order, self.counts_up = [sql.literal_column("rowid")], True

    @classmethod
    def find(cls, connection: sql.Connection, target: str) -> Table | None:
        schema, name = _split(target)
        inspector = sql.inspect(connection)
        if not inspector.has_table(name, schema):
            return None
        types = {column["name"]: column["type"] for column in inspector.get_columns(name, schema)}
        primary = inspector.get_pk_constraint(name, schema)["constrained_columns"]
        table = cls(target, types, primary, connection.dialect.name == "sqlite")
        if not primary and name in inspector.get_view_names(schema):
            table.order, table.counts_up = [], False
        return table

    @classmethod
    def create(cls, connection: sql.Connection, target: str, row: Mapping[str, Any], keys: Sequence[str]) -> Table:
        schema, name = _split(target)
        own_key = sql.Column(OWN_KEY, sql.BigInteger().with_variant(sql.Integer, "sqlite"), primary_key=True)
        columns = [_column(key, value) for key, value in row.items() if key.casefold() != OWN_KEY]
        table = sql.Table(name, sql.MetaData(), own_key, *columns, schema=schema, sqlite_autoincrement=True)
        if keyed := [column for column in columns if column.name.casefold() in map(str.casefold, keys)]:
            sql.Index(f"{name[:50]}_by_key", *keyed)
        table.create(connection)
        return cls._found(connection, target)

    @classmethod
    def _found(cls, connection: sql.Connection, target: str) -> Table:
        table = cls.find(connection, target)
        if table is None:
            raise Refused("the database keeps this table under another name; choose a shorter one")
        return table

    def with_columns_for(self, connection: sql.Connection, row: Mapping[str, Any]) -> Table:
        missing = [key for key in row if key.casefold() not in self.names]
        if not missing or not self.is_own:
            return self
        dialect = connection.dialect
        table = sql.Table(self.clause.name, sql.MetaData(), schema=self.clause.schema)
        for key in missing:
            table.append_column(column := _column(key, row[key]))
            added = sql.schema.CreateColumn(column).compile(dialect=dialect)
            connection.exec_driver_sql(f"ALTER TABLE {dialect.identifier_preparer.format_table(table)} ADD {added}", ())
        return self._found(connection, self.target)

    def name_of(self, key: str) -> str:
        if key.casefold() not in self.names:
            raise Refused(f"the table has no column {key}; it has {', '.join(self.names.values())}")
        return self.names[key.casefold()]

    def _bound(self, name: str, value: object) -> object:
        if name in self.json or isinstance(value, list | dict):
            return json.dumps(value, ensure_ascii=False)
        return bool(value) if name in self.flags and value in (0, 1) else value

    def _matching(self, wanted: Mapping[str, Any]) -> list[sql.ColumnElement[bool]]:
        untyped = sql.types.NullType()
        return [self.clause.c[name] == sql.literal(value, untyped) for name, value in wanted.items()]

    def store(self, connection: sql.Connection, rows: Sequence[Mapping[str, Any]], keys: Sequence[str]) -> None:
        """The rows all have the same keys. With `keys`, each replaces the rows that match it in those columns."""
        if not rows[0]:
            raise Refused("an empty object makes no row")
        names = {key: self.name_of(key) for key in rows[0]}
        values = rows
        # Most rows can be bound as they are, which saves a third of the time.
        kinds = set(map(type, chain.from_iterable(row.values() for row in rows)))
        if kinds & {list, dict} or self.json or self.flags or any(key != name for key, name in names.items()):
            values = [{name: self._bound(name, row[key]) for key, name in names.items()} for row in rows]
        if not keys:
            connection.execute(self.clause.insert(), values)
            return
        keys = [self.name_of(key) for key in keys]
        if absent := [key for key in keys if key not in names.values()]:
            raise Refused(f"the row has no {absent[0]}, which is its KEY")
        # Only the last state of each row will be seen.
        for row in {tuple(row[key] for key in keys): row for row in values}.values():
            matching = self._matching({key: row[key] for key in keys})
            changes = {name: sql.literal(value, sql.types.NullType()) for name, value in row.items()}
            if not connection.execute(self.clause.update().where(*matching).values(changes)).rowcount:
                connection.execute(self.clause.insert(), [row])

    def _row(self, values: Sequence[Any]) -> dict[str, object]:
        row = {name: simplified(value) for name, value in zip(self.names.values(), values, strict=False)}
        for name in self.json:
            try:
                row[name] = json.loads(row[name])  # type: ignore[arg-type]
            except (TypeError, ValueError, RecursionError):
                continue
        if self.is_own:
            del row[OWN_KEY]
        return row

    def newest(self, connection: sql.Connection, where: Mapping[str, Any], count: int, needs_order: bool) -> list[Any]:
        """The last rows by primary key, oldest first."""
        if needs_order and not self.order:
            raise Refused("LAST needs a table with a primary key")
        wanted = {name: self._bound(name, value) for key, value in where.items() for name in [self.name_of(key)]}
        query = sql.select(self.clause).where(*self._matching(wanted)).order_by(*map(sql.desc, self.order))
        rows = [self._row(row) for row in connection.execute(query.limit(count))]
        return rows[::-1] if self.order else rows

    def _counter(self) -> sql.ColumnElement[Any]:
        if not self.counts_up:
            raise Refused("to be followed, a table needs a primary key that is one whole number, which counts up")
        return self.order[0]

    def greatest_key(self, connection: sql.Connection) -> int:
        return int(connection.scalar(sql.select(sql.func.max(self._counter())).select_from(self.clause)) or 0)

    def after(self, connection: sql.Connection, last: int, gaps: list[int], count: int) -> list[tuple[int, Any]]:
        key = self._counter()
        wanted = sql.or_(key > last, key.in_(gaps)) if gaps else key > last
        query = sql.select(self.clause, key.label(None)).where(wanted).order_by(key).limit(count)
        return [(row[-1], self._row(row)) for row in connection.execute(query)]
