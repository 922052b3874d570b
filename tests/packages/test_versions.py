import subprocess

from cudafit.formats import package_versions
from hypothesis import given, settings
from hypothesis import strategies as st

VERSION = st.from_regex(r"([0-3]:)?[0-9][0-9a-c.+~]{0,6}(-[0-9a-c.+~]{1,5})?", fullmatch=True)


def dpkg_says(left, relation, right):
    return subprocess.run(["dpkg", "--compare-versions", left, relation, right]).returncode == 0


@settings(max_examples=150, deadline=None, derandomize=True)
@given(VERSION, VERSION)
def test_order_is_that_of_dpkg(left, right):
    assert dpkg_says(left, {-1: "lt", 0: "eq", 1: "gt"}[package_versions.compare(left, right)], right)


def test_a_bound_without_a_revision_is_met_by_any_revision():
    assert package_versions.satisfies("11.2.0-1", ">=", "11.2.0")
    assert not package_versions.satisfies("11.2.0-1", ">=", "11.2.1")
