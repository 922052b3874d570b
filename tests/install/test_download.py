import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from cudafit.base.findings import CudafitError
from cudafit.host import download
from cudafit.install.step import Step

BODY = bytes(range(256)) * 9000
DIGEST = hashlib.sha256(BODY).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.seen.append(dict(self.headers))
        fault = self.server.faults.pop(0) if self.server.faults else None
        if isinstance(fault, int):
            self.send_error(fault)
            return
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if fault != "no-range" else 0
        body = BODY[start:][::-1] if fault == "corrupt" else BODY[start:]
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:1_200_000] if fault == "cut" else body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(download, "PAUSES", (0, 0, 0))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        running.seen, running.faults = [], []
        running.url = f"http://127.0.0.1:{running.server_port}"
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.shutdown()


def fetch(server, folder, **settings):
    step = Step({}, parse({"cache_dir": str(folder), **settings}))
    return download.fetch(step, f"{server.url}/cuda.run", DIGEST)


@pytest.mark.parametrize("faults", [[503, 503], ["corrupt"], ["cut", "no-range"], ["cut", "corrupt"]], ids=str)
def test_a_passing_fault_still_gives_the_whole_file(server, tmp_path, faults):
    server.faults = list(faults)
    assert fetch(server, tmp_path).read_bytes() == BODY


def test_a_cut_download_resumes_and_is_not_fetched_again(server, tmp_path):
    server.faults = ["cut"]
    assert fetch(server, tmp_path) == fetch(server, tmp_path)
    assert [headers.get("Range") for headers in server.seen] == [None, "bytes=1200000-"]


@pytest.mark.parametrize(
    ("faults", "code", "requests"),
    [([503] * 9, "download-failed", 4), ([404] * 9, "download-failed", 1), (["corrupt"] * 9, "checksum", 2)],
)
def test_a_lasting_fault_leaves_no_usable_file(server, tmp_path, faults, code, requests):
    server.faults = list(faults)
    with pytest.raises(CudafitError) as caught:
        fetch(server, tmp_path)
    assert caught.value.findings[0].code == code
    assert len(server.seen) == requests
    assert not list(tmp_path.rglob("cuda.run"))


def test_the_login_goes_to_the_mirror_alone(server, tmp_path):
    fetch(server, tmp_path / "a", mirror=server.url.replace("//", "//me:p%40ss@"))
    fetch(server, tmp_path / "b", mirror="https://me:secret@mirror.test")
    assert [headers.get("Authorization") for headers in server.seen] == ["Basic bWU6cEBzcw==", None]
