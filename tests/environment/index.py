"""A mirror on loopback that wants a login, with the catalog's uv and small wheels."""

import base64
import functools
import hashlib
import json
import threading
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from testbed import uv as real_uv
from testbed.small_wheels import publish

SECRET = "s3cret/pass"
PYPROJECT = '[project]\nname = "model"\nversion = "1"\nrequires-python = ">=3.9"\ndependencies = {}\n'


class Handler(SimpleHTTPRequestHandler):
    def send_head(self):
        self.server.asked.append(self.path)
        login = f"Basic {base64.b64encode(f'builder:{SECRET}'.encode()).decode()}"
        if not self.path.startswith("/open/") and self.headers["Authorization"] != login:
            return self.send_error(401)
        return super().send_head()

    def log_message(self, *arguments):
        pass


@contextmanager
def serving(world, tmp_path):
    (tmp_path / "github.com").symlink_to(real_uv.section() / "github.com")
    simple, torch = tmp_path / "simple", tmp_path / "download.pytorch.org/whl"
    for name, version, *requires in (
        *(("tool", "1.0"), ("tool", "2.0"), ("pip", "25.0"), ("plugin", "0.4.38")),
        *(("torch", "2.4.1", "tool"), ("torch", "2.5.1", "tool"), ("torch", "2.9.1", "tool")),
        *(("torchvision", "0.20.1", "torch==2.5.1"), ("vision-models", "1.0", "torchvision")),
        *(("nvidia-cudnn-cu12", "9.5.0"), ("nvidia-cudnn-cu12", "9.99.0")),
    ):
        publish(simple, name, version, *requires)
    for variant in ("cu118", "cu121", "cu124"):
        for release in ("2.4.1", "2.5.1"):
            publish(torch / variant, "torch", f"{release}+{variant}", "tool")
        publish(torch / variant, "torchvision", f"0.20.1+{variant}", "torch==2.5.1")
        publish(torch / variant, "tool", "9.0")
    with ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=tmp_path)) as server:
        server.asked = world.asked = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        world.open = f"http://127.0.0.1:{server.server_port}/open"
        world.url = f"http://builder:s3cret%2Fpass@127.0.0.1:{server.server_port}"
        digests = json.loads((real_uv.section() / "digests.json").read_text())
        world.settings = {"mirror": world.url, "pip_index": f"{world.url}/simple", "checksums": digests}
        yield
        server.shutdown()


def locked(lock, world, wheel):
    """The files of a project whose lock names this wheel of tool 1.5."""
    url, digest = f"{world.open}/tool/{wheel.name}", hashlib.sha256(wheel.read_bytes()).hexdigest()
    text = {
        "uv.lock": 'version = 1\nrequires-python = ">=3.9"\n[[package]]\nname = "model"\nversion = "1"\n'
        'source = { editable = "." }\ndependencies = [{ name = "tool" }]\n[[package]]\nname = "tool"\nversion = "1.5"\n'
        f'source = {{ registry = "{world.open}" }}\nwheels = [{{ url = "{url}", hash = "sha256:{digest}" }}]\n',
        "pylock.toml": 'lock-version = "1.0"\ncreated-by = "a test"\n[[packages]]\nname = "tool"\nversion = "1.5"\n'
        f'wheels = [{{ url = "{url}", hashes = {{ sha256 = "{digest}" }} }}]\n',
        "requirements.txt": f"-i {world.open}\ntool==1.5 --hash=sha256:{digest}\n",
    }[lock]
    pyproject = PYPROJECT.format('["tool"]') + '[build-system]\nrequires = ["absent"]\n'
    return {lock: text, **({"pyproject.toml": pyproject} if lock == "uv.lock" else {})}
