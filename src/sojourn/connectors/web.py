"""HTTP, through httpx. A read is a GET, a write is a POST, and a subscription asks again and again."""

from __future__ import annotations

import logging
import uuid
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import httpx

from sojourn.blocks.bridge import Operation
from sojourn.connectors.connector import Connector, Inbox, Refused, is_this_machine, row_filter, split_url
from sojourn.connectors.payloads import MESSAGE_BYTES, decoded, encoded
from sojourn.errors import Fault

# The statuses with which a service says that it cannot serve anything just now.
_UNAVAILABLE = (408, 429, 502, 503, 504)


class HttpConnector(Connector):
    connects = False

    def __init__(self, url: str, settings: Mapping[str, Any], folder: Path, inbox: Inbox) -> None:
        super().__init__(url, settings, folder, inbox)
        self.address = address = split_url(url)
        headers = {name: str(value).strip() for name, value in settings.get("headers", {}).items()}
        for name, value in headers.items():
            if not (name + value).isascii() or not (name + value).isprintable():
                raise Fault(f"the header {name} may hold only plain ASCII, on one line")
        self.client = httpx.Client(
            headers=headers,
            auth=(unquote(address.username), unquote(address.password or "")) if address.username else None,
            verify=self.tls(),
            timeout=self.timeout,
            trust_env=not is_this_machine(address.hostname),
        )
        self.run = uuid.uuid4().hex
        # What each subscribed path last gave: its content, or why it gave none.
        self.seen: dict[str, bytes | str | None] = {}
        logging.getLogger("httpx").addFilter(self._hide_secrets)

    def _hide_secrets(self, record: logging.LogRecord) -> bool:
        """httpx logs each URL, for any program that has turned logging on."""
        record.msg, record.args = self.hidden(record.getMessage()), ()
        return True

    def finish(self) -> None:
        self.client.close()
        logging.getLogger("httpx").removeFilter(self._hide_secrets)

    def _url(self, target: str, has_query: bool, where: Mapping[str, Any]) -> str:
        """Always under the bridge's URL, whatever the target holds."""
        path, _, query = target.partition("?") if has_query else (target, "", "")
        if ".." in path.replace("\\", "/").split("/"):
            raise Refused("a path may not hold ..")
        address = self.address
        whole = f"{address.path.rstrip('/')}/{quote(path.lstrip('/'), '/:@,=')}" if path else address.path
        parts = [address.query, quote(query, "=&,:/%+"), str(httpx.QueryParams(where))]
        host = address.netloc.rpartition("@")[2]
        return address._replace(netloc=host, path=whole, query="&".join(filter(None, parts)), fragment="").geturl()

    def _request(self, method: str, url: str, content: bytes | None = None, headers: Any = None) -> bytes:
        try:
            with self.client.stream(method, url, content=content, headers=headers) as response:
                status = f"the service answered {response.status_code} {response.reason_phrase}"
                if response.status_code in _UNAVAILABLE:
                    raise ConnectionError(status)
                if not response.is_success:
                    raise Refused(status + "; redirects are not followed" * response.is_redirect)
                body = bytearray()
                for chunk in response.iter_bytes():
                    body += chunk
                    if len(body) > MESSAGE_BYTES:
                        break
                return bytes(body)
        except (httpx.InvalidURL, httpx.DecodingError) as error:
            raise Refused(str(error)) from None

    def write(self, operations: Sequence[Operation]) -> None:
        (operation,) = operations
        options, form = operation.options, self.settings["format"]
        headers = {"Idempotency-Key": f'"{self.run}-{operation.serial}"'}
        if "content-type" not in self.client.headers:
            is_text = isinstance(operation.value, str) and form != "JSON"
            headers["Content-Type"] = "text/plain; charset=utf-8" if is_text else "application/json"
        url = self._url(operation.target, "query" in options, {})
        self._request(options.get("method", "POST"), url, encoded(operation.value, form), headers)

    def read(self, target: str, options: Mapping[str, Any]) -> object:
        url = self._url(target, "query" in options, row_filter(options)[0])
        return decoded(self._request("GET", url), self.settings["format"])

    def subscribe(self, target: str, position: Any) -> None:
        self._url(target, True, {})
        self.seen.setdefault(target, None)
        self._look(target)

    def check(self) -> None:
        for target in self.seen:
            self._look(target)

    def _look(self, target: str) -> None:
        before = self.seen[target]
        try:
            self.seen[target] = content = self._request("GET", self._url(target, True, {}))
        except Refused as refusal:
            self.seen[target] = self.reason(refusal)
            if self.seen[target] != before:
                self.inbox.malformed(target, self.reason(refusal))
            return
        if content != before:
            try:
                self.inbox.message(target, decoded(content, self.settings["format"]), old=before is None)
            except Refused as refusal:
                self.inbox.malformed(target, str(refusal))
