import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest

from engine import resources
from engine.errors import UnavailableError
from engine.model import Model

CONTENT = b"parameters" * 1000


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write({"/whole": CONTENT, "/short": CONTENT[:99], "/wrong": CONTENT[::-1]}[self.path])

    def log_message(self, *_):
        pass


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """A cache folder, and a manifest of three files on a loopback server."""
    monkeypatch.setenv("SUBTYPE_EXPLORER_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("SUBTYPE_EXPLORER_OFFLINE")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        checksum, address = hashlib.sha256(CONTENT).hexdigest(), f"http://127.0.0.1:{server.server_port}"
        files = {
            name: resources.PublishedFile(name, len(CONTENT), checksum, "", f"{address}/{name}")
            for name in ("whole", "short", "wrong")
        }
        monkeypatch.setattr(resources, "manifest", lambda: files)
        yield tmp_path / "cache"
        server.shutdown()


def test_a_download_is_kept_and_a_corrupt_copy_replaced(cache, monkeypatch):
    path = resources.fetch("whole")
    path.write_bytes(b"corrupt")
    assert resources.fetch("whole").read_bytes() == CONTENT
    monkeypatch.setenv("SUBTYPE_EXPLORER_OFFLINE", "1")
    assert resources.fetch("whole") == path


@pytest.mark.parametrize("name", ["short", "wrong"])
def test_a_bad_download_leaves_nothing(cache, name):
    with pytest.raises(UnavailableError, match="SUBTYPE_EXPLORER_DATA"):
        resources.fetch(name)
    assert not [path for path in cache.rglob("*") if path.is_file()]


def test_a_cache_that_cannot_be_written(cache):
    cache.write_text("a file where the folder should be")
    with pytest.raises(UnavailableError, match="could not be saved"):
        resources.fetch("whole")
    model = resources.parsed("whole")(lambda: Model(kind="test", name="Test", arrays={"a": np.arange(3)}))()
    assert model.arrays["a"].tolist() == [0, 1, 2]
