"""The mirror, on the host's own loopback: under the vendors' names, under mirror.test, and as a proxy."""

import base64
import json
import re
import socket
import ssl
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

import machine

SECTIONS = Path("/srv/mirror")
PROXY_PORT = 3128
_CHUNK = 1 << 16
_lock = threading.Lock()
_served = {}
_link_free = 0


def start():
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("/usr/lib/simulated/keys/server.pem")
    for port in (80, 443, PROXY_PORT):
        server = Server(("127.0.0.1", port), Handler)
        server.tls = context
        threading.Thread(target=server.serve_forever, args=(60,), daemon=True).start()


class Server(ThreadingHTTPServer):
    request_queue_size = 64

    def handle_error(self, request, address):
        """Clients hang up early, and some faults make them."""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def setup(self):
        self.request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if self.server.server_port == 443:
            self.request = self.server.tls.wrap_socket(self.request, server_side=True)
        super().setup()

    def finish(self):
        super().finish()
        self.request.close()

    def do_CONNECT(self):
        """The tunnel ends here, so the proxy leads nowhere but to the mirror."""
        self.send_response(200)
        self.end_headers()
        self.request = self.server.tls.wrap_socket(self.request, server_side=True)
        super().setup()
        self.close_connection = False

    def do_GET(self):
        self.asked = self.headers["Host"].split(":")[0] + unquote(urlsplit(self.path).path)
        name = re.sub(r"^(private\.)?mirror\.test/", "", self.asked)
        fault = _fault_for(self.asked)
        if self.asked.startswith("private.") and self.headers["Authorization"] != _authorization():
            return self.answer(401, {"WWW-Authenticate": 'Basic realm="mirror"'})
        if fault.get("status"):
            return self.answer(fault["status"])
        path = _find(fault.get("serve") or name)
        if not path:
            return self.answer(404)
        size = path.stat().st_size
        first = int(found[1]) if (found := re.fullmatch(r"bytes=(\d+)-", self.headers["Range"] or "")) else 0
        if first >= size > 0:
            return self.answer(416, {"Content-Range": f"bytes */{size}"})
        headers = {"Content-Type": "text/html" if path.suffix == ".html" else "application/octet-stream"}
        if first:
            headers["Content-Range"] = f"bytes {first}-{size - 1}/{size}"
        self.answer(206 if first else 200, headers, size - first)
        if self.command == "GET":
            self.send_file(path, first, size - first, fault)
        return None

    do_HEAD = do_GET

    def send_file(self, path, first, length, fault):
        if fault.get("cut"):
            length //= 2
            self.close_connection = True
        rate = fault.get("rate")
        _cross_link(self.asked, length)
        with open(path, "rb") as file:
            file.seek(first)
            while chunk := file.read(min(length, max(1, rate // 10) if rate else _CHUNK)):
                length -= len(chunk)
                if fault.get("corrupt") and not length:
                    chunk = chunk[:-2] + bytes(byte ^ 0x55 for byte in chunk[-2:])
                self.wfile.write(chunk)
                if rate:
                    time.sleep(len(chunk) / rate)

    def answer(self, status, headers=(), length=0):
        entry = {"url": self.asked, "status": status, "proxied": self.server.server_port == PROXY_PORT}
        with _lock, open(machine.SHARED / "requests.jsonl", "a") as log:
            log.write(json.dumps(entry) + "\n")
        self.send_response(status)
        for name, value in {**dict(headers), "Content-Length": length}.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *arguments):
        """requests.jsonl is the log."""


def _cross_link(url, length):
    """Take as long as the file would on a link that all downloads share."""
    global _link_free
    if link := machine.read().get("link"):
        size = next((size for pattern, size in link["sizes"].items() if re.search(pattern, url)), length)
        left = size / link["rate"]
        while left > 0:
            with _lock:
                _link_free = done = max(_link_free, time.monotonic()) + min(left, 0.1)
            left -= 0.1
            time.sleep(max(0, done - time.monotonic()))


def _find(name):
    if ".." in name.split("/"):
        return None
    name += "index.html" if name.endswith("/") else ""
    roots = [machine.SHARED / "mirror", *sorted(SECTIONS.iterdir())]
    return next((root / name for root in roots if (root / name).is_file()), None)


def _authorization():
    return "Basic " + base64.b64encode(machine.read()["mirror_login"].encode()).decode()


def _fault_for(url):
    with _lock:
        for fault in machine.read()["faults"]:
            count = _served.get(fault["id"], 0)
            if re.search(fault["pattern"], url) and (fault["times"] is None or count < fault["times"]):
                _served[fault["id"]] = count + 1
                return fault
    return {}
