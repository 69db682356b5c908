"""The pipes that carry the protocol."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import BinaryIO


def take_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Move the protocol off stdin and stdout, out of reach of C code and subprocesses."""
    requests, responses = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return requests, responses


def send_line(responses: BinaryIO, line: str) -> None:
    """Send a line in one write, since any thread may send one."""
    responses.write(f"\n{line}\n".encode())
    responses.flush()
