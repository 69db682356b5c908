"""Speaks to assay's relay: the envelope of a call, and a small HTTP client for it.

Each call has a connection of its own, since a pooled one would be tied to one event loop.
"""

from __future__ import annotations

import json

from _assay_paths import StandardImports

with StandardImports():
    import hashlib
    import socket
    import weakref

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from _assay_labels import Execution

ENVELOPE = "Assay-Relay"
SIGNAL = "Assay-Relay-Signal"
DIRECT = "direct"
TIMEOUT = "timeout"
FRAMING = (b"content-length", b"transfer-encoding", b"connection", b"expect")
READ_SIZE = 1 << 16

# The route of each SSL context or file of authorities, and the sets that the relay at each port has.
trust_of_contexts: weakref.WeakKeyDictionary[Any, dict[str, object]] = weakref.WeakKeyDictionary()
trust_of_files: dict[str, dict[str, object]] = {}
delivered: set[object] = set()


def is_listening(port: int) -> bool:
    """Report whether a connection to the relay's port can be made."""
    try:
        with socket.socket() as connection:
            connection.connect(("127.0.0.1", port))
    except OSError:
        return False
    return True


def trust_in(pem: str, system: bool) -> dict[str, object]:
    """Return the part of a route that trusts some authorities, or the system's if there are none."""
    if not pem:
        return {}
    return {"trust": hashlib.sha256(pem.encode()).hexdigest(), "authorities": pem, "system": system}


def trust_of_context(context: Any) -> dict[str, object]:
    """Return the part of a route that stands for an SSL context."""
    import ssl

    if context is None:
        return {}
    if context.verify_mode == ssl.CERT_NONE:
        return {"insecure": True}
    if context not in trust_of_contexts:
        # truststore wraps a context, and adds the system's authorities to it.
        inner = getattr(context, "_ctx", context)
        pem = "".join(map(ssl.DER_cert_to_PEM_cert, inner.get_ca_certs(binary_form=True)))
        trust_of_contexts[context] = trust_in(pem, inner is not context)
    return trust_of_contexts[context]


def trust_of_file(path: str) -> dict[str, object]:
    """Return the part of a route that trusts the authorities in a file."""
    if path not in trust_of_files:
        with open(path, encoding="ascii", errors="ignore") as file:
            trust_of_files[path] = trust_in(file.read(), False)
    return trust_of_files[path]


class Call:
    """One model call, and what the relay is told about it."""

    def __init__(self, execution: Execution, url: str) -> None:
        self.port = execution.port
        self.route: dict[str, object] = {}
        self.fields: dict[str, object] = {"token": execution.token, "url": url}

    def envelope(self) -> str:
        """Return the value of the envelope's header."""
        is_known = (self.port, self.route.get("trust")) in delivered
        route = {**self.route, "authorities": ""} if is_known else self.route
        return json.dumps({**self.fields, "route": route})

    def answered(self, status: int) -> None:
        """Note that the relay has the route's authorities, unless it refused the call unread."""
        if status != 402 and "trust" in self.route:
            delivered.add((self.port, self.route["trust"]))

    def connect(self, headers: Iterable[tuple[bytes, bytes]], body: bytes) -> socket.socket:
        """Send the call. This hardly blocks, as the relay reads a request before anything else."""
        lines = [b"%s: %s\r\n" % pair for pair in headers if pair[0].lower() not in FRAMING]
        head = f"POST / HTTP/1.1\r\n{ENVELOPE}: {self.envelope()}\r\n"
        head += f"Connection: close\r\nContent-Length: {len(body)}\r\n"
        connection = socket.socket()
        try:
            connection.settimeout(None)
            connection.connect(("127.0.0.1", self.port))
            connection.sendall(b"".join([head.encode(), *lines, b"\r\n", body]))
        except BaseException:
            connection.close()
            raise
        return connection

    def report_unfit(self, reason: str, body: object = b"") -> None:
        """Tell the relay why the application makes this call itself."""
        self.fields["unfit"] = reason
        with self.connect([(b"Host", b"relay")], body if isinstance(body, bytes) else b"") as connection:
            connection.recv(READ_SIZE)


class Reply:
    """Parses the relay's reply from the bytes that it is fed."""

    def __init__(self) -> None:
        self.status = 0
        self.reason = b""
        self.headers: list[tuple[bytes, bytes]] = []
        self.signal = ""
        self.complete = False
        self.unread = b""
        self.chunked = False
        # The bytes still to come of the body, or of a chunk and the line end after it.
        self.left = 0

    def feed(self, data: bytes) -> None:
        """Take what a read gave. Nothing means that the connection has ended."""
        if not data:
            raise ConnectionError("peer closed connection without sending complete message body")
        self.unread += data
        if self.status or b"\r\n\r\n" not in self.unread:
            return
        head, self.unread = self.unread.split(b"\r\n\r\n", 1)
        first, *lines = head.split(b"\r\n")
        self.status, self.reason = int(first[9:12]), first[13:]
        for line in lines:
            name, _, value = line.partition(b": ")
            if name == b"Content-Length":
                self.left = int(value)
            elif name == b"Transfer-Encoding":
                self.chunked = True
            elif name == SIGNAL.encode():
                self.signal = value.decode()
            if name != b"Connection":
                self.headers.append((name, value))

    def take(self) -> bytes:
        """Return what has come of the body since the last time."""
        if not self.chunked:
            data, self.unread = self.unread, b""
            self.left -= len(data)
            self.complete = self.left <= 0
            return data
        pieces = []
        while self.unread and not self.complete:
            if not self.left:
                size, found, rest = self.unread.partition(b"\r\n")
                if not found:
                    break
                self.left, self.unread, self.complete = int(size, 16) + 2, rest, size == b"0"
            piece, self.unread = self.unread[: self.left], self.unread[self.left :]
            pieces.append(piece[: max(self.left - 2, 0)])
            self.left -= len(piece)
        return b"".join(pieces)
