"""Parts of very large packages. Only what a test needs is kept, and of a wheel only that is downloaded."""

import asyncio
import html
import io
import re
import shutil
import struct
import subprocess
import sys
import tarfile
import urllib.parse
import urllib.request
import zipfile
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from functools import cache

import rattler

from testbed import fetch

_CHUNK = 1 << 20


def get(url, start=0, end=""):
    request = urllib.request.Request(url, headers={"Range": f"bytes={start}-{end}"})
    response = urllib.request.urlopen(request, timeout=120)
    assert response.status == 206, f"{url} cannot be read in parts"
    return response


class RemoteZip(io.RawIOBase):
    def __init__(self, url):
        self.url, self.position = url, 0
        with get(url, 0, 0) as response:
            self.size = int(response.headers["Content-Range"].rpartition("/")[2])
        self.members = {member.filename: member for member in zipfile.ZipFile(self).infolist()}

    def seek(self, offset, whence=0):
        self.position = (0, self.position, self.size)[whence] + offset
        return self.position

    def read(self, size=-1):
        end = self.size if size < 0 else self.position + size
        with get(self.url, self.position, end - 1) as response:
            self.position = end
            return response.read()

    def chunks(self, name):
        """The member's content, downloaded only as far as it is read."""
        member = self.members[name]
        self.seek(member.header_offset)
        start = member.header_offset + 30 + sum(struct.unpack("<26xHH", self.read(30)))
        inflate = zlib.decompressobj(-15).decompress if member.compress_type else bytes
        with get(self.url, start, start + member.compress_size - 1) as response:
            while chunk := response.read(_CHUNK):
                yield inflate(chunk)


@cache
def _index():
    """pip's help shows the index that it is set up to use."""
    usage = fetch.run(sys.executable, "-m", "pip", "download", "--help")
    return re.search(r"--index-url.*?\(default(http[^)]+)\)", re.sub(r"\s", "", usage))[1].rstrip("/")


def wheel(package, version):
    page = f"{_index()}/{package}/"
    with urllib.request.urlopen(page, timeout=120) as response:
        links = re.findall(r'href="([^"#]+)', response.read().decode())
    link = next(link for link in links if f"-{version}-" in link and re.search(r"linux\w*_x86_64\.whl$", link))
    return RemoteZip(urllib.parse.urljoin(page, html.unescape(link)))


def conda_libraries(package, version, names):
    """A folder with these libraries of a conda-forge package. The download stops after the last of them."""

    def unpack(folder):
        missing = set(names)
        with _tar_stream(package, version) as archive:
            for entry in archive:
                found = re.search(r"(?:^|/)lib/(([\w-]+)\.so[\d.]*)$", entry.name)
                if found and found[2] in missing and entry.isfile():
                    with open(folder / found[1], "wb") as file:
                        shutil.copyfileobj(archive.extractfile(entry), file, 1 << 16)
                    _link_shorter_names(folder / found[1])
                    missing.remove(found[2])
                if not missing:
                    return
        raise AssertionError(f"{package} {version} has no {missing}")

    return fetch.cached("libraries", (package, version, sorted(names)), unpack)


@contextmanager
def _tar_stream(package, version):
    query = rattler.Gateway().query(["conda-forge"], ["linux-64"], [f"{package} =={version}"], recursive=False)
    records = [record for record in asyncio.run(query)[0] if record.url.endswith(".conda")]
    archive = RemoteZip(max(records, key=lambda record: record.build_number).url)
    chunks = archive.chunks(next(name for name in archive.members if name.startswith("pkg-")))
    zstd = subprocess.Popen(["zstd", "-dc", "--long=31"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def feed():
        with suppress(BrokenPipeError), closing(chunks), zstd.stdin:
            zstd.stdin.writelines(chunks)

    with ThreadPoolExecutor(1) as pool:
        feeding = pool.submit(feed)
        try:
            with zstd.stdout, tarfile.open(fileobj=zstd.stdout, mode="r|", bufsize=1 << 16) as stream:
                yield stream
        finally:
            zstd.kill()
            zstd.wait()
            feeding.result()


def _link_shorter_names(library):
    name = library.name
    while not name.endswith(".so"):
        name = name.rpartition(".")[0]
        library.with_name(name).symlink_to(library.name)
    subprocess.run(["/sbin/ldconfig", "-n", library.parent], capture_output=True)
