"""OPC UA, through asyncua, whose event loop runs in a thread of its own. A target is a node id."""

from __future__ import annotations

import asyncio
import dataclasses
import logging
import threading
from collections.abc import Coroutine, Mapping, Sequence
from pathlib import Path
from typing import Any

from asyncua import Client, ua
from asyncua.crypto import security_policies, uacrypto
from asyncua.ua import ua_binary
from cryptography import x509

from sojourn.blocks.bridge import Operation
from sojourn.connectors.connector import Connector, Inbox, Refused, split_url
from sojourn.connectors.payloads import simplified
from sojourn.errors import Fault

# Failures reach the model's own log. Without a handler, asyncua would print them too, with tracebacks.
logging.getLogger("asyncua").addHandler(logging.NullHandler())

_WHOLE = ("SByte", "Byte", "Int16", "UInt16", "Int32", "UInt32", "Int64", "UInt64")
_LOST = ("Session", "SecureChannel", "Connection", "Communication", "Server", "Shutdown", "Timeout")
_CHANGES_KEPT = 1000


class OpcUaConnector(Connector):
    def __init__(self, url: str, settings: Mapping[str, Any], folder: Path, inbox: Inbox) -> None:
        super().__init__(url, settings, folder, inbox)
        split_url(url)
        self.files = [self.file(name) for name in ("certificate", "key", "ca")]
        if any(self.files) and not all(self.files):
            hint = "CA is the server's own certificate, which it must present"
            raise Fault("a secure OPC UA connection needs CERTIFICATE, KEY and CA together", hint)
        self.loop: asyncio.AbstractEventLoop | None = None
        self.client: Any = None
        self.types: dict[str, Any] = {}
        # The last value of each subscribed node, across connections.
        self.seen: dict[str, object] = {}

    def _call(self, work: Coroutine[Any, Any, Any]) -> Any:
        if self.loop is None:
            self.loop = asyncio.new_event_loop()
            threading.Thread(target=_serve, args=(self.loop,), name="sojourn OPC UA", daemon=True).start()
        return asyncio.run_coroutine_threadsafe(asyncio.wait_for(work, 4 * self.timeout), self.loop).result()

    def _ask(self, work: Coroutine[Any, Any, Any]) -> Any:
        try:
            return self._call(work)
        except ua.UaStatusCodeError as error:
            if any(word in type(error).__name__ for word in _LOST):
                raise
            raise Refused(str(error)) from None

    async def _connect(self) -> None:
        self.client = client = Client(self.url, timeout=self.timeout, watchdog_intervall=self.timeout)
        client.name = client.description = "Sojourn"
        client.session_timeout = 60_000
        certificate, key, server = self.files
        if certificate and key and server:
            # A server accepts only the application URI that the certificate names.
            names = (await uacrypto.load_certificate(certificate)).extensions.get_extension_for_class(
                x509.SubjectAlternativeName
            )
            uris = names.value.get_values_for_type(x509.UniformResourceIdentifier)
            client.application_uri = next(iter(uris), client.application_uri)
            policy = security_policies.SecurityPolicyBasic256Sha256
            await client.set_security(policy, certificate, key, server_certificate=server)
        await client.connect()

    def open(self) -> None:
        self.types.clear()
        self._call(self._connect())

    def close(self) -> None:
        client, self.client = self.client, None
        if client is not None:
            self._call(client.disconnect())

    def finish(self) -> None:
        try:
            self.close()
        finally:
            if self.loop is not None:
                self.loop.call_soon_threadsafe(self.loop.stop)

    def check(self) -> None:
        self._call(self.client.nodes.server_state.read_value())

    def _node(self, target: str) -> Any:
        try:
            node = self.client.get_node(ua.NodeId.from_string(target))
            ua_binary.nodeid_to_binary(node.nodeid)
        except Exception:
            raise Refused("this is no node id; write it like ns=2;s=Tank.Level or ns=2;i=7") from None
        return node

    def read(self, target: str, options: Mapping[str, Any]) -> object:
        return _plain(self._ask(self._node(target).read_value()))

    def write(self, operations: Sequence[Operation]) -> None:
        (operation,) = operations
        node = self._node(operation.target)
        if operation.target not in self.types:
            self.types[operation.target] = self._ask(node.read_data_type_as_variant_type())
        kind = self.types[operation.target]
        try:
            variant = ua.Variant(_fitted(operation.value, kind.name), kind)
            ua_binary.variant_to_binary(variant)
        except Exception:
            raise Refused(f"the node's type, {kind.name}, cannot hold this value") from None
        # Many controllers refuse a value that comes with a time stamp.
        self._ask(node.write_attribute(ua.AttributeIds.Value, ua.DataValue(variant)))

    def subscribe(self, target: str, position: Any) -> None:
        self._ask(self._subscribe(self._node(target), _Changes(self, target)))

    async def _subscribe(self, node: Any, changes: _Changes) -> None:
        subscription = await self.client.create_subscription(1000 * self.settings["poll"], changes)
        try:
            await subscription.subscribe_data_change(node, queuesize=_CHANGES_KEPT, sampling_interval=0)
        except ua.UaStatusCodeError:
            await subscription.delete()
            raise


class _Changes:
    """A subscription begins with the node's present value. That is an event only if it changed during an outage."""

    def __init__(self, connector: OpcUaConnector, target: str) -> None:
        self.connector = connector
        self.target = target
        self.is_first = True

    def datachange_notification(self, node: Any, value: Any, change: Any) -> None:
        inbox, seen = self.connector.inbox, self.connector.seen
        status = change.monitored_item.Value.StatusCode
        if status is not None and status.is_bad():
            inbox.malformed(self.target, f"its quality is {status.name}")
            return
        value = _plain(value)
        if not self.is_first or self.target not in seen or seen[self.target] != value:
            inbox.message(self.target, value, old=self.target not in seen)
        self.is_first, seen[self.target] = False, value

    def status_change_notification(self, status: Any) -> None:
        self.connector.inbox.lost()


def _serve(loop: asyncio.AbstractEventLoop) -> None:
    loop.set_exception_handler(lambda *_: None)
    loop.run_forever()
    loop.close()


def _fitted(value: Any, kind: str) -> Any:
    """A server takes only a node's own type, and a model has only numbers and text."""
    if isinstance(value, list):
        return [_fitted(item, kind) for item in value]
    if kind == "String" and isinstance(value, str):
        return value
    if kind == "Boolean" and value in (0, 1):
        return bool(value)
    if kind in _WHOLE and isinstance(value, int):
        return value
    if kind in ("Float", "Double") and isinstance(value, int | float):
        return float(value)
    raise TypeError


def _plain(value: Any) -> object:
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, ua.LocalizedText):
        return value.Text
    if isinstance(value, ua.NodeId):
        return value.to_string()
    if dataclasses.is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in dataclasses.fields(value)}
    return simplified(value)
