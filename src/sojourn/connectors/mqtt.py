"""MQTT 3.1.1, through paho-mqtt, whose own thread does the talking."""

from __future__ import annotations

import socket
import threading
import uuid
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion

from sojourn.blocks.bridge import Operation
from sojourn.connectors.connector import Connector, Inbox, NotYet, Refused, split_url
from sojourn.connectors.payloads import decoded, encoded
from sojourn.connectors.topics import check_topic, disjoint_cover, fits
from sojourn.errors import Fault

_TOPICS_KEPT = 100_000


class MqttConnector(Connector):
    """Its session outlives a connection, so that the broker keeps the messages that come meanwhile."""

    def __init__(self, url: str, settings: Mapping[str, Any], folder: Path, inbox: Inbox) -> None:
        super().__init__(url, settings, folder, inbox)
        self.address = split_url(url)
        if self.address.path.strip("/"):
            raise Fault("an MQTT URL has no path", "give the whole topic as the target")
        if self.address.scheme == "mqtt" and ("ca" in settings or "certificate" in settings):
            raise Fault("this URL asks for no TLS, so its certificates would not be used", "write mqtts://")
        self.context = self.tls() if self.address.scheme == "mqtts" else None
        self.qos = int(settings["qos"])
        # Brokers allow only a few exchanges of QoS 2 at once.
        self.batch = 10 if self.qos == 2 else 500
        self.name: str = settings.get("client") or f"sojourn{uuid.uuid4().hex[:16]}"
        self.client: Client | None = None
        self.progress = threading.Condition()
        self.connected = False
        self.trouble = ""
        self.published = 0
        self.granted: dict[int, bool] = {}
        # What the broker has been asked for on this connection, and the targets for which it sent what it retains.
        self.filters: set[str] = set()
        self.served: set[str] = set()
        self.watched: set[str] = set()
        self.latest: dict[str, bytes | bytearray] = {}
        self.routes: dict[str, list[str]] = {}
        self.routed: tuple[str, ...] = ()

    def _connect(self, clean: bool) -> None:
        client = Client(CallbackAPIVersion.VERSION2, self.name, clean_session=clean, reconnect_on_failure=False)
        client.connect_timeout = self.timeout
        client.max_inflight_messages_set(0)
        if self.address.username:
            client.username_pw_set(unquote(self.address.username), unquote(self.address.password or "") or None)
        if self.context is not None:
            client.tls_set_context(self.context)
        client.on_socket_open = _send_at_once
        client.on_connect, client.on_disconnect = self._on_connect, self._on_disconnect
        client.on_publish, client.on_subscribe = self._on_publish, self._on_subscribe
        client.on_message = self._on_message
        self.client, self.connected, self.trouble = client, False, ""
        port = self.address.port or (1883 if self.context is None else 8883)
        client.connect(self.address.hostname or "", port, keepalive=min(max(5, round(2 * self.timeout)), 600))
        client.loop_start()
        self._await(lambda: self.connected)

    def open(self) -> None:
        self.filters, self.served = set(), set()
        self._connect(clean=False)
        for topic in list(self.watched):
            with suppress(Refused):
                self._cover(topic)

    def close(self) -> None:
        client, self.client = self.client, None
        if client is not None:
            client.on_disconnect = None
            client.disconnect()
            client.loop_stop()

    def finish(self) -> None:
        is_up = self.client is not None and not self.trouble
        self.close()
        # Nobody will ask for a nameless session again, and a clean connection ends it.
        if is_up and "client" not in self.settings:
            try:
                self._connect(clean=True)
            finally:
                self.close()

    def _await(self, done: Callable[[], bool]) -> None:
        """The broker has TIMEOUT for each answer."""
        with self.progress:
            while not done():
                self.check()
                if not self.progress.wait(self.timeout) and not done():
                    raise TimeoutError("the broker does not answer")

    def _on_connect(self, client: Client, data: Any, flags: Any, reason: Any, properties: Any) -> None:
        with self.progress:
            self.connected = not reason.is_failure
            self.trouble = f"the broker refused the connection: {reason}" if reason.is_failure else ""
            self.progress.notify()

    def _on_disconnect(self, *_: Any) -> None:
        with self.progress:
            self.trouble = self.trouble or "the connection to the broker was lost"
            self.progress.notify()
        self.inbox.lost()

    def _on_publish(self, *_: Any) -> None:
        with self.progress:
            self.published += 1
            if self.published >= 0 or self.published % 100 == 0:
                self.progress.notify()

    def _on_subscribe(self, client: Client, data: Any, request: int, reasons: Any, properties: Any) -> None:
        with self.progress:
            self.granted[request] = not reasons[0].is_failure
            self.progress.notify()

    def _on_message(self, client: Client, data: Any, message: MQTTMessage) -> None:
        try:
            topic = message.topic
        except UnicodeDecodeError:
            self.inbox.malformed("the broker", "its topic is not UTF-8 text")
            return
        if len(self.latest) < _TOPICS_KEPT or topic in self.latest or topic in self.watched:
            self.latest[topic] = message.payload
        if self.routed is not self.targets or len(self.routes) > _TOPICS_KEPT:
            self.routed, self.routes = self.targets, {}
        if topic not in self.routes:
            self.routes[topic] = [target for target in self.routed if fits(target, topic)]
        for target in self.routes[topic]:
            try:
                value = decoded(message.payload, self.settings["format"])
            except Refused as refusal:
                self.inbox.malformed(topic, str(refusal))
            else:
                self.inbox.message(target, value, topic=topic, old=message.retain)

    def check(self) -> None:
        if self.trouble:
            raise ConnectionError(self.trouble)

    def write(self, operations: Sequence[Operation]) -> None:
        assert self.client is not None
        for topic in {operation.target for operation in operations}:
            check_topic(topic, wildcards=False)
        self.published = -len(operations)
        for operation in operations:
            payload = encoded(operation.value, self.settings["format"])
            self.client.publish(operation.target, payload, self.qos, bool(operation.options.get("retain")))
        self._await(lambda: self.published >= 0)

    def read(self, target: str, options: Mapping[str, Any]) -> object:
        check_topic(target, wildcards=False)
        if target not in self.watched:
            self._cover(target)
            self.watched.add(target)
        if target not in self.latest:
            raise NotYet("nothing has been published or retained on this topic")
        return decoded(self.latest[target], self.settings["format"])

    def subscribe(self, target: str, position: Any) -> None:
        check_topic(target, wildcards=True)
        covering = self._cover(target)
        if target not in self.served:
            self._ask_for(covering)

    def _cover(self, wanted: str) -> str:
        """Makes sure that the broker sends what is wanted, and returns the filter that brings it."""
        assert self.client is not None
        cover = disjoint_cover([wanted, *self.filters, *self.watched, *filter(_is_valid, self.targets)])
        covering = next(one for one in cover if fits(one, wanted))
        if covering not in self.filters:
            self._ask_for(covering)
            for replaced in [one for one in self.filters if fits(covering, one)]:
                self.client.unsubscribe(replaced)
                self.filters.remove(replaced)
            self.filters.add(covering)
        return covering

    def _ask_for(self, pattern: str) -> None:
        assert self.client is not None
        request = self.client.subscribe(pattern, self.qos)[1] or -1
        self._await(lambda: request in self.granted)
        if not self.granted.pop(request):
            raise Refused(f"the broker refused a subscription to {pattern}")
        self.served |= {target for target in self.targets if fits(pattern, target)}


def _is_valid(pattern: str) -> bool:
    with suppress(Refused):
        check_topic(pattern, wildcards=True)
        return True
    return False


def _send_at_once(client: Client, data: Any, connection: Any) -> None:
    """Nagle's algorithm would hold a small message back until the last one is acknowledged."""
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
