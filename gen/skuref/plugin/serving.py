"""What the plugin adds to `mkdocs serve`: watching its inputs, and writing pages on request."""

import tempfile
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any
from wsgiref.types import StartResponse, WSGIEnvironment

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


def write_on_request(server: "LiveReloadServer", write: Callable[[str], bool]) -> None:
    """Where a file is missing, `write` gets its path, and says whether it has now written it."""

    def application(environ: WSGIEnvironment, respond: StartResponse) -> Iterable[bytes]:
        if environ["PATH_INFO"].startswith("/livereload/"):  # It answers only after a change.
            return server.serve_request(environ, respond)
        replies: list[Any] = []
        # The server waits for a rebuild to end, so `write` is never asked for an older site.
        body = server.serve_request(environ, lambda *reply: replies.append(reply))
        path = environ["PATH_INFO"].encode("latin-1").decode(errors="replace")
        if replies[0][0].startswith("404") and write(path.removeprefix(server.mount_path)):
            return server.serve_request(environ, respond)
        respond(*replies[0])
        return body

    server.set_app(application)
