"""One look at a host's packages and indexes, for judging many plans without reading anything twice."""

from __future__ import annotations

from contextlib import ExitStack
from functools import cached_property

from ..host.changes import Host
from . import session
from .index import Index
from .manager import Manager
from .repository import Repository, cuda_repository


class Survey:
    """`repository` names one of NVIDIA's other than the platform's own. `views` ends the managers' views."""

    def __init__(self, host: Host, own: Repository | None, views: ExitStack, *, collecting: bool = False) -> None:
        self.host = host
        self._own = own
        self._views = views
        self._collecting = collecting
        self._managers: dict[Repository | None, Manager] = {}
        self._indexes: dict[tuple[str, str | None], Index] = {}

    def manager(self, repository: str | None = None) -> Manager:
        return self.of(cuda_repository(self.host, repository) if repository else self._own)

    def of(self, added: Repository | None) -> Manager:
        if added not in self._managers:
            manager = session.manager_for(self.host, added, collecting=self._collecting)
            self._managers[added] = self._views.enter_context(manager)
        return self._managers[added]

    def index(self, source: str, repository: str | None = None) -> Index:
        if (source, repository) not in self._indexes:
            self._indexes[source, repository] = self.manager(repository).index(source)
        return self._indexes[source, repository]

    @cached_property
    def installed(self) -> dict[str, str]:
        return self.manager().installed()
