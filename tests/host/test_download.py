import hashlib

import pytest
from cudafit.base.findings import CudafitError
from cudafit.host import download
from cudafit.host.changes import Host
from cudafit.model.settings import parse

BODY = bytes(range(256)) * 9000
DIGEST = hashlib.sha256(BODY).hexdigest()


@pytest.fixture
def fetch(machine, mirror):
    mirror.files["cuda.run"] = BODY

    def once(check_mode=False, **settings):
        host = Host(machine, parse(settings), check_mode=check_mode)
        return host.locate(download.fetch(host, f"{mirror.url}/cuda.run", DIGEST))

    return once


@pytest.mark.parametrize("faults", [[503, 503], ["corrupt"], ["cut", "no-range"], ["cut", "corrupt"]], ids=str)
def test_a_passing_fault_still_gives_the_whole_file(mirror, fetch, faults):
    mirror.faults = list(faults)
    assert fetch().read_bytes() == BODY


def test_a_cut_download_resumes_and_is_not_fetched_again(mirror, fetch):
    mirror.faults = ["cut"]
    assert fetch() == fetch()
    assert [headers.get("Range") for headers in mirror.seen] == [None, "bytes=1200000-"]


def test_a_cached_file_that_has_changed_is_fetched_again(fetch):
    fetch().write_bytes(BODY[::-1])
    assert fetch().read_bytes() == BODY


@pytest.mark.parametrize(
    ("faults", "code", "requests"),
    [([503] * 9, "download-failed", 4), ([404] * 9, "download-failed", 1), (["corrupt"] * 9, "checksum", 2)],
)
def test_a_lasting_fault_leaves_no_usable_file(machine, mirror, fetch, faults, code, requests):
    mirror.faults = list(faults)
    with pytest.raises(CudafitError) as caught:
        fetch()
    assert caught.value.findings[0].code == code
    assert len(mirror.seen) == requests
    assert not list(machine.root.rglob("cuda.run"))


def test_the_login_goes_to_the_mirror_alone(mirror, fetch):
    fetch(cache_dir="/a", mirror=mirror.url.replace("//", "//me:p%40ss@"))
    fetch(cache_dir="/b", mirror="https://me:secret@mirror.test")
    assert [headers.get("Authorization") for headers in mirror.seen] == ["Basic bWU6cEBzcw==", None]


def test_check_mode_downloads_nothing(mirror, fetch):
    assert (fetch(check_mode=True).exists(), mirror.seen) == (False, [])
