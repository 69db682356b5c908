"""Finds and starts the assay binary."""

from __future__ import annotations

import os
import signal
import subprocess
import sys

from ._errors import AssayError

NAME = "assay.exe" if sys.platform == "win32" else "assay"


def find() -> str:
    """Return the path of the binary: the one in ASSAY_BINARY, or else the package's own."""
    path = os.environ.get("ASSAY_BINARY") or os.path.join(os.path.dirname(__file__), "bin", NAME)
    if not os.path.isfile(path):
        advice = "install the package with pip, or set ASSAY_BINARY to a build of the same version"
        raise AssayError("not_found", f"there is no assay binary at {path}: {advice}")
    return os.path.abspath(path)


def main() -> None:
    """Hand this process over to the binary."""
    try:
        path = find()
    except AssayError as error:
        print(f"assay: {error}", file=sys.stderr)
        sys.exit(2)
    if sys.platform == "win32":  # it has no exec, and gives Ctrl-C to both processes
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call([path, *sys.argv[1:]]))
    # Python ignores this signal, and the binary would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(path, ["assay", *sys.argv[1:]])
