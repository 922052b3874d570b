"""A mirror on loopback, which can fail in the ways that real ones do."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.seen.append(dict(self.headers))
        whole = self.server.files.get(self.path.rpartition("/")[2])
        fault = self.server.faults.pop(0) if self.server.faults else None
        if whole is None or isinstance(fault, int):
            self.send_error(fault or 404)
            return
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if fault != "no-range" else 0
        body = whole[start:][::-1] if fault == "corrupt" else whole[start:]
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:1_200_000] if fault == "cut" else body)

    def log_message(self, *arguments):
        pass


@contextmanager
def serving():
    """Its `files` are found by their base names."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.faults, server.files = [], [], {}
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
