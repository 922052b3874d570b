"""Until when NVIDIA publishes fixes for a driver branch.

Source: the page of supported drivers in NVIDIA's data-centre documentation. It gives no date for a feature branch,
and no longer lists any of those that the catalog has.
"""

from __future__ import annotations

from ..base.version import Version
from . import lookup
from .drivers import BRANCHES, CATALOG_DATE

_LAST_MONTHS = {595: "2027-03", **{row.number: row.long_term_until for row in BRANCHES if row.long_term_until}}


def has_ended(driver: Version, month: str = CATALOG_DATE) -> bool:
    """`month` is written as 2026-12."""
    return not lookup.driver_is_newer_than_catalog(driver) and (last_month(driver) or "") < month


def last_month(driver: Version) -> str | None:
    return _LAST_MONTHS.get(lookup.branch_number(driver))
