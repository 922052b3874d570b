"""A bundle's folder on the controller. docs/offline.md has its layout."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from ..module_utils.cudafit.base.findings import CudafitError, Finding
from ..module_utils.cudafit.base.wording import some_of
from ..module_utils.cudafit.model.kit import Kit, KitFile, damaged, incomplete, read_kit

_MOST_NAMED = 4


class Bundle:
    def __init__(self, folder: str) -> None:
        self.folder = Path(folder)

    def kits(self) -> list[Kit]:
        # A copy by way of macOS leaves hidden files of its own beside each.
        found = [read_kit(path.read_bytes(), str(path)) for path in sorted(self.folder.glob("kits/[!.]*.json"))]
        if not found:
            fix = "name the folder that `cudafit bundle` wrote, on the machine that runs cudafit."
            raise CudafitError(Finding("bad-setting", f"cudafit_bundle is {self.folder}, which is no bundle.", fix))
        return found

    def file(self, kit: Kit, name: str) -> Path:
        return self.folder / kit.files[name].stored_as(name)

    def file_with(self, digest: str, name: str) -> Path:
        for kit in self.kits():
            if path := kit.path_of(digest):
                self.require_whole(kit)
                return self.file(kit, path)
        raise incomplete(f"The bundle lacks {name}.")

    def require_whole(self, kit: Kit) -> None:
        """The digests are checked on each host, which has to read the files anyway."""
        faults = [
            f"{file.stored_as(name)} {'has another size' if path.is_file() else 'is missing'}"
            for name, file in kit.files.items()
            if not (path := self.file(kit, name)).is_file() or path.stat().st_size != file.size
        ]
        if faults:
            raise damaged(f"In the bundle {self.folder}, {some_of(faults, _MOST_NAMED)}.")

    def add(self, name: str, kit: Kit, fetch: Callable[[str, Path], None]) -> int:
        """Gives how many files were new. The kit's own list comes last, so a bundle that was cut off stays usable."""
        new = 0
        for path, file in kit.files.items():
            target = self.file(kit, path)
            if not target.is_file() or _describe(target) != file:
                self._replace(target, partial(fetch, path), file)
                new += 1
        self._write(self.folder / "kits" / f"{name}.json", json.dumps(kit.as_dict(), indent=1))
        listed = {file.stored_as(path): file.sha256 for it in self.kits() for path, file in it.files.items()}
        self._write(self.folder / "SHA256SUMS", "\n".join(f"{listed[path]}  {path}" for path in sorted(listed)))
        return new

    def _write(self, path: Path, text: str) -> None:
        self._replace(path, lambda draft: draft.write_text(f"{text}\n"))

    def _replace(self, path: Path, fill: Callable[[Path], object], expected: KitFile | None = None) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{path.name}.{os.getpid()}")
        try:
            fill(draft)
            if expected and _describe(draft) != expected:
                fix = "check the connection and the disks of both machines, then run again."
                raise CudafitError(Finding("checksum", f"{path.name} was changed on its way from the host.", fix))
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def _describe(path: Path) -> KitFile:
    with path.open("rb") as handle:
        return KitFile(hashlib.file_digest(handle, "sha256").hexdigest(), path.stat().st_size)
