import codecs
import json

import pytest
from cudafit.base.findings import CudafitError
from cudafit.probe.saved import load
from hypothesis import given, settings
from hypothesis import strategies as st

SNAPSHOT = {"schema": 1, "wsl": 0, "cudnn": [{"version": "9.10"}], "disk": {"/Données": {"free": 1}}, "driver": None}
JSON = json.dumps(SNAPSHOT, indent=1, ensure_ascii=False)
YAML = "Schema: '1'\nWSL: 0\ncuDNN:\n  - version: 9.10\ndisk: {/Données: {free: 1}}\ndriver:\n"


def loaded(folder, content):
    (folder / "snapshot").write_bytes(content if isinstance(content, bytes) else content.encode())
    return load(str(folder / "snapshot"))


@pytest.mark.parametrize(
    "text", [JSON, YAML, f'{{"changed": false, "snapshot": {JSON}}}'], ids=["json", "yaml", "result"]
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        (b"", "utf-8"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
        (b"", "utf-16-le"),
    ],
)
def test_any_editors_file_reads_like_a_clean_one(tmp_path, text, line_end, mark, encoding):
    assert loaded(tmp_path, mark + text.replace("\n", line_end).encode(encoding)) == SNAPSHOT


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"schema": 2, "hosts": []}', "has schema 2, but this cudafit reads schema 1"),
        ('{"schema": "new", "os": {}}', "not a whole number"),
        ('{"schema": 1, "hosts": []}', "not a snapshot"),
        ("", "not a snapshot"),
        ("[1]", "not a snapshot"),
        (JSON[:30], "neither JSON nor YAML"),
        (b"\x89PNG\r\n", "cannot be read"),
        ("os: !!python/object/apply:os.getpid []", "neither JSON nor YAML"),
        ("os: &a [1, 1]\ngpus: [*a, *a]", "aliases"),
        pytest.param("[" * 200_000, "cannot be read", id="deep-json"),
        pytest.param("os: " + "[" * 200_000, "nested too deeply|nesting depth", id="deep-yaml"),
    ],
)
def test_refusals_name_the_cause(tmp_path, content, cause):
    with pytest.raises(CudafitError, match=cause):
        loaded(tmp_path, content)


def test_the_size_limit_holds_without_reading_the_file(tmp_path):
    assert loaded(tmp_path, JSON.encode().ljust(5_000_000)) == SNAPSHOT
    with (tmp_path / "snapshot").open("ab") as file:
        file.truncate(200 << 30)
    with pytest.raises(CudafitError, match="5 MB at most"):
        load(str(tmp_path / "snapshot"))
    (tmp_path / "snapshot").unlink()


@pytest.mark.parametrize("path", ["/dev/zero", "/", "/no/such/file"])
def test_what_is_no_file(path):
    with pytest.raises(CudafitError, match="is not a file"):
        load(path)


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from([*"{}[]:,-?&*!|'\"\n \t", "os", "schema", "1", "!!int", "!!bool", "!!set", "0x", "é"])))
def test_any_text_is_a_snapshot_or_a_refusal(tmp_path_factory, pieces):
    try:
        assert loaded(tmp_path_factory.getbasetemp(), "".join(pieces))["schema"] == 1
    except CudafitError as error:
        assert error.findings[0].code == "bad-snapshot"
