"""Between a model's values and the bytes of a message."""

from __future__ import annotations

import datetime
import decimal
import json
import uuid

from sojourn.connectors.connector import Refused

MESSAGE_BYTES = 10_000_000


def encoded(value: object, form: str) -> bytes:
    """Text goes as it is, unless the FORMAT is JSON."""
    text = value if isinstance(value, str) and form != "JSON" else json.dumps(value, ensure_ascii=False)
    return text.encode("utf-8", "replace")


def decoded(payload: bytes | bytearray, form: str) -> object:
    if len(payload) > MESSAGE_BYTES:
        raise Refused(f"it is larger than {MESSAGE_BYTES:,} bytes")
    try:
        text = payload.decode("utf-8-sig")
        return text if form == "TEXT" else json.loads(text)
    except UnicodeDecodeError:
        raise Refused("it is not UTF-8 text") from None
    except RecursionError:
        raise Refused("it is nested too deeply") from None
    except ValueError as error:
        if form == "JSON" or text.lstrip().startswith(("{", "[")):
            raise Refused(f"it is not valid JSON ({error})") from None
        return text


def simplified(value: object) -> object:
    """A database's or a controller's own types as numbers and text."""
    if isinstance(value, decimal.Decimal):
        return float(value)
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, datetime.timedelta):
        return value.total_seconds()
    if isinstance(value, bytes | memoryview):
        return value.hex()
    if isinstance(value, list):
        return [simplified(item) for item in value]
    return str(value) if isinstance(value, uuid.UUID) else value
