"""Shows progress in a notebook or on a terminal, and leaves nothing behind."""

from __future__ import annotations

import sys
from typing import Any

from ._command import Progress


def in_notebook() -> bool:
    """Report whether this program is the kernel of a notebook."""
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


class ProgressLine:
    """One line that is drawn again as the work goes on."""

    def __init__(self) -> None:
        self.display: Any = None
        self.width = 0

    def __call__(self, progress: Progress) -> None:
        if in_notebook():
            bar = f'<progress value="{progress.done}" max="{progress.total}"></progress> {progress.text}'
            self.show({"text/html": bar, "text/plain": progress.text})
        elif sys.stderr.isatty():
            self.write(progress.text)

    def show(self, forms: dict[str, str]) -> None:
        """Draw the line in a notebook."""
        if self.display is None:
            self.display = sys.modules["IPython.display"].display(forms, raw=True, display_id=True)
        else:
            self.display.update(forms, raw=True)

    def write(self, text: str) -> None:
        """Draw the line on a terminal."""
        sys.stderr.write(f"\r{text:{self.width}}\r")
        sys.stderr.flush()
        self.width = len(text)

    def erase(self) -> None:
        """Take the line away."""
        if self.display is not None:
            self.show({"text/html": "", "text/plain": ""})
        elif self.width:
            self.write("")
