"""What the plugin adds to `mkdocs serve`: watching its inputs."""

import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from skuref.core.errors import InputError

if TYPE_CHECKING:
    from mkdocs.livereload import LiveReloadServer

_POLL_SECONDS = 0.3


class InputWatcher:
    """Polls: MkDocs cannot watch a pattern, a file to come, or one that an editor replaces."""

    def __init__(self, server: "LiveReloadServer", fingerprint: Callable[[], object]) -> None:
        self._fingerprint, self._stopped = fingerprint, threading.Event()
        self._folder = tempfile.TemporaryDirectory(prefix="skuref-serve-")
        server.watch(self._folder.name)
        threading.Thread(target=self._poll, args=(fingerprint(),), daemon=True).start()

    def stop(self) -> None:
        """Stop polling."""
        self._stopped.set()
        self._folder.cleanup()

    def _poll(self, last: object) -> None:
        while not self._stopped.wait(_POLL_SECONDS):
            with suppress(OSError, InputError):  # A file can vanish between two calls.
                if (now := self._fingerprint()) != last:
                    last = now
                    Path(self._folder.name, "changed").write_bytes(b"")
