"""What the callbacks that report on a play share."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from ansible import constants
from ansible.errors import AnsibleError
from ansible.plugins.callback import CallbackBase
from ansible.template import Templar

PLAYBOOKS = Path(__file__).resolve().parents[2] / "playbooks"
_COLORS = {"ok": "COLOR_OK", "warning": "COLOR_CHANGED", "error": "COLOR_ERROR"}


def source(play: Any) -> Path:
    return Path(play.get_path().rpartition(":")[0]).resolve()


def groups_of(host: Any) -> list[str]:
    return sorted({group.name for group in host.get_groups()} - {"all", "ungrouped"})


class Reporter(CallbackBase):  # type: ignore[misc]
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NEEDS_ENABLED = False
    _play: Any = None

    def _hosts(self) -> Any:
        """All of the play's, not only the first batch's."""
        return self._play.get_variable_manager()._inventory.get_hosts(self._play.hosts, ignore_restrictions=True)

    def _is_first_to_report(self, stats: Any) -> bool:
        """Ansible loads a plugin a second time when it is also enabled by name."""
        return vars(stats).setdefault(f"_{type(self).CALLBACK_NAME}", self) is self

    def _present(
        self, title: str, report: Any, lines: Iterable[tuple[str, str]], write: Callable[[Any, Path], None], page: str
    ) -> None:
        # The command cudafit names a file here, and prints the report itself.
        handover = os.environ.get("CUDAFIT_REPORT_HANDOVER")
        if not handover:
            self._display.banner(title)
            for line, tone in lines:
                self._display.display(line, color=getattr(constants, _COLORS[tone]) if tone else None)
        written = None if self._play.check_mode else self._write(report, write, page)
        if handover:
            Path(handover).write_text(json.dumps({"report": report, "page": written}))
        elif written:
            self._display.display(f"Report: {written}")

    def _write(self, report: Any, write: Callable[[Any, Path], None], page: str) -> str | None:
        try:
            folder = self._folder()
            write(report, folder)
        except (OSError, ValueError, AnsibleError) as error:
            self._display.warning(f"The report's files were not written: {error}. Set cudafit_report_dir.")
            return None
        return str(folder / page)

    def _folder(self) -> Path:
        variables = self._play.get_variable_manager().get_vars(play=self._play, host=next(iter(self._hosts()), None))
        templar = Templar(loader=self._play.get_loader(), variables=variables)
        return Path(str(templar.template(variables.get("cudafit_report_dir")) or "reports")).expanduser().absolute()
