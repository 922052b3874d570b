"""serve.py SECTION...: answer one connection to the mirror, on standard input. QEMU starts it for each."""

import socket
import sys
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from urllib.parse import unquote, urlsplit


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        name = self.headers["Host"] + unquote(urlsplit(self.path).path)
        path = find(name.removeprefix("mirror.test/"))
        self.send_response(200 if path else 404)
        self.send_header("Content-Length", path.stat().st_size if path else 0)
        self.end_headers()
        if path and self.command == "GET":
            with open(path, "rb") as file:
                self.request.sendfile(file)

    do_HEAD = do_GET

    def log_message(self, *arguments):
        """Standard error is the connection too."""


def find(name):
    if name.startswith("/") or ".." in name.split("/"):
        return None
    paths = (Path(section, name) for section in sys.argv[1:])
    return next(filter(Path.is_file, paths), None)


if __name__ == "__main__":
    Handler(socket.socket(fileno=0), ("guest", 0), None)
