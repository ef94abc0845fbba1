"""A running `serve`, and a rule to edit under it."""

import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from urllib.request import urlopen

RULE = """rules:
  - {id: ours, cloud: aws, kind: caution, reason: %s, match: {family: m5},
     evidence: [{url: "https://example.com"}], stock: {advice: None.}}
"""
PAGE = "aws/m5.large/"


@contextmanager
def served(program, *options):
    """Gives a function that says whether a page comes to hold some text."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"

    def eventually(path, text, tries=600):
        for _ in range(tries):
            with suppress(OSError), urlopen(f"http://{address}/{path}", timeout=30) as reply:
                if text in reply.read().decode():
                    return True
            time.sleep(0.05)
        return False

    with subprocess.Popen([program, "serve", "--dev-addr", address, *options]) as process:
        try:
            assert eventually(PAGE, "livereload(")
            yield eventually
        finally:
            process.terminate()
