"""The catalog against NVIDIA's real binaries, on both sides of each boundary."""

import platform
from concurrent.futures import ThreadPoolExecutor

import pytest
from cudafit.base.version import Version
from cudafit.catalog import cupy, lookup
from cudafit.catalog.gpus import CAPABILITIES

from . import measure

pytestmark = [
    pytest.mark.slow,
    pytest.mark.xdist_group("catalog"),
    pytest.mark.skipif(platform.machine() != "x86_64", reason="the binaries are x86_64"),
]

TOOLKITS = (
    *("11.1.1", "11.0.3", "10.2.89", "10.1.243", "10.0.130", "9.2.148", "11.3.1", "11.6.2", "11.7.1", "11.8.0"),
    *("12.0.76", "12.6.85", "12.8.93", "12.9.86", "13.0.88", "13.1.115"),
)
CUDNN_MACHINE_CODE = (
    *((11, version) for version in ("8.5.0.96", "8.7.0.84")),
    *((12, version) for version in ("8.8.0.121", "8.9.7.29", "9.6.0.74", "9.7.1.26", "9.10.2.21", "9.11.0.98")),
    (12, "9.29.0.40"),
)
CUDNN_GLIBC = ((11, "8.5.0.96"), (12, "9.3.0.75"), (12, "9.4.0.58"), (12, "9.29.0.40"))
CUBLAS = {"12.6": "12.6.4.1", "12.8": "12.8.4.1"}
TARGETS = [str(row.cc) for row in CAPABILITIES if row.cc >= Version("3.0")]
# nvidia-detect's lists, by the driver branch that each describes.
DEVICE_LISTS = {
    390: "nvidia-legacy-390xx",
    418: "nvidia-tesla-418",
    450: "nvidia-tesla-450",
    470: "nvidia-tesla-470",
    535: "nvidia-tesla-535",
}
# Single Maxwell to Turing boards that 535's list lacks, although it has the other boards with the same chips.
UNLISTED_IN_535 = {0x137D, 0x1BB3, 0x1DF5, 0x1F09}


def import_cupy(row):
    python = "3.9" if row.version.major < 11 else "3.11"
    release = next(release for release in sorted(TOOLKITS, key=Version) if Version(release) >= row.cuda)
    return measure.imported_cupy([f"{row.package}=={row.version}", row.numpy, cupy.NVML], python, release)


@pytest.fixture(scope="module")
def measured(request):
    """Most of the time is spent waiting for downloads, so those of all selected tests start at once."""
    jobs = {
        test_nvrtc_compiles_for_the_gpus_that_the_catalog_says: lambda release: measure.nvrtc_targets(release, TARGETS),
        test_cudnn_has_the_machine_code_that_the_catalog_says: (
            lambda cuda, version: measure.cudnn_machine_code(f"nvidia-cudnn-cu{cuda}", version)
        ),
        test_cudnn_needs_the_glibc_that_the_catalog_says: (
            lambda cuda, version: measure.glibc_needed(f"nvidia-cudnn-cu{cuda}", version)
        ),
        test_cublas_runs_on_amazon_linux_2_when_the_catalog_says: (
            lambda series: measure.glibc_declared("nvidia-cublas-cu12", CUBLAS[series])
        ),
        test_each_cupy_wheel_installs_and_imports: import_cupy,
    }
    selected = [item for item in request.session.items if getattr(item, "function", None) in jobs]
    pool = ThreadPoolExecutor(6)
    yield {item: pool.submit(jobs[item.function], **item.callspec.params) for item in selected}
    pool.shutdown(cancel_futures=True)


@pytest.fixture
def real(measured, request):
    return measured[request.node].result()


@pytest.mark.parametrize("release", TOOLKITS)
def test_nvrtc_compiles_for_the_gpus_that_the_catalog_says(release, real):
    series = Version(release).series
    listed = [
        str(row.cc)
        for row in CAPABILITIES
        if str(row.cc) in TARGETS and row.first_toolkit <= series <= (row.last_toolkit or series)
    ]
    assert listed == real


@pytest.mark.parametrize(("cuda", "version"), CUDNN_MACHINE_CODE)
def test_cudnn_has_the_machine_code_that_the_catalog_says(cuda, version, real):
    (build,) = (build for build in lookup.cudnn_builds(Version(version)) if build.cuda == cuda)
    assert (build.min_cc, build.max_cc) == (min(map(Version, real)), max(map(Version, real)))


@pytest.mark.parametrize(("cuda", "version"), CUDNN_GLIBC)
def test_cudnn_needs_the_glibc_that_the_catalog_says(cuda, version, real):
    assert lookup.cudnn_glibc(Version(version)) == Version(real)


@pytest.mark.parametrize("series", CUBLAS)
def test_cublas_runs_on_amazon_linux_2_when_the_catalog_says(series, real):
    listed, amazon_linux_2 = lookup.series(Version(series)).min_glibc, Version("2.26")
    assert listed >= Version(real)
    assert (listed <= amazon_linux_2) == (Version(real) <= amazon_linux_2)


@pytest.mark.parametrize("row", cupy.PROOF, ids=lambda row: f"{row.package}-{row.version}")
def test_each_cupy_wheel_installs_and_imports(row, real):
    assert real == str(row.version)


@pytest.mark.parametrize("branch", DEVICE_LISTS)
def test_the_catalog_lets_a_driver_drive_every_device_that_it_lists(branch):
    devices = measure.supported_devices(DEVICE_LISTS[branch])
    assert len(devices) > 200
    wrong = {}
    for device in devices:
        cc = lookup.cc_by_device(device)
        row = lookup.capability(cc) if cc else None
        if not row or not row.first_branch <= branch <= (row.last_branch or branch):
            wrong[f"{device:04x}"] = str(cc)
    assert wrong == {}


@pytest.mark.parametrize(("last", "following"), [(390, 470), (470, 535)])
def test_the_catalog_knows_which_devices_a_legacy_branch_is_the_last_for(last, following):
    dropped = measure.supported_devices(DEVICE_LISTS[last]) - measure.supported_devices(DEVICE_LISTS[following])
    dropped -= UNLISTED_IN_535
    assert len(dropped) > 50
    branches = {f"{device:04x}": lookup.capability(lookup.cc_by_device(device)).last_branch for device in dropped}
    assert {device: branch for device, branch in branches.items() if branch != last} == {}


def test_the_catalog_allows_the_open_module_on_every_device_that_it_lists():
    devices = measure.supported_devices("nvidia-open")
    assert len(devices) > 20
    assert [device for device in devices if "open" not in lookup.capability(lookup.cc_by_device(device)).flavors] == []
