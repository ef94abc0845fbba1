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


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return f"127.0.0.1:{free.getsockname()[1]}"


@contextmanager
def served(program, *options, address=None, top="", first_page=PAGE):
    """Gives a function that says whether a page comes to hold some text."""
    address = address or free_address()

    def eventually(path, text, tries=600):
        for _ in range(tries):
            with suppress(OSError), urlopen(f"http://{address}/{top}{path}", timeout=30) as reply:
                if text in reply.read().decode():
                    return True
            time.sleep(0.05)
        return False

    with subprocess.Popen([program, "serve", "--dev-addr", address, *options]) as process:
        try:
            assert eventually(first_page, "livereload(")
            yield eventually
        finally:
            process.terminate()
