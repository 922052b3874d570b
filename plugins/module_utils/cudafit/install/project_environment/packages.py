"""Fills a new environment. The plan narrows only what the project's files leave open."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, replace

from ...base.findings import CudafitError
from ...base.paths import HostPath
from ...host.failures import failure
from ...host.process import Output
from ...model.plan import PlannedProject
from ...model.project import TORCH_FAMILY, ProjectRequest
from .place import working_in
from .uv import Uv

_UNSOLVABLE = "No solution found"
_RESOLVED = re.compile(r"(?m)^ \+ ([\w.-]+)==(\d+(?:\.\d+)?)")
_INDEX = "cudafit"
# Only a pyproject.toml can tie single packages to an index.
_STEERING = """\
[project]
name = "cudafit-plan"
version = "0"
dependencies = {dependencies}

[tool.uv.sources]
{sources}
[[tool.uv.index]]
name = "{name}"
url = {url}
explicit = true
"""


@dataclass(frozen=True)
class _Steering:
    constraints: tuple[str, ...]
    index: str | None
    from_index: tuple[str, ...]


@dataclass(frozen=True)
class Installer:
    uv: Uv
    request: ProjectRequest
    planned: PlannedProject
    environment: HostPath

    def fill(self) -> None:
        request, planned = self.request, self.planned
        python = f"--python={planned.python}"
        made = self.uv.run(["venv", "--no-project", python, f"--prompt={planned.dest.name}", self.environment])
        if not made.ok:
            fix = "install such a Python, or check the host's network, cudafit_proxy and cudafit_mirror."
            raise failure(f"uv could not get Python {planned.python}", made.text or made.start_error, "no-python", fix)
        if request.manager == "uv":
            command = [
                "sync",
                "--frozen",
                python,
                *self._parts,
                *([] if planned.has_sources else ["--no-install-workspace"]),
            ]
            self._require(self.uv.run(command, UV_PROJECT_ENVIRONMENT=str(self.environment)))
        elif request.manager == "pylock":
            self._require(self._pip(*self._sources))
        else:
            self._resolve_and_install()

    def _resolve_and_install(self) -> None:
        steering, listing = self._first_that_resolves()
        steering = self._with_torch_family(steering, dict(_RESOLVED.findall(listing)))
        self._require(self._install(steering))
        # Without a pip of its own, `pip install` in the active environment would change another one.
        if self.request.manager == "pip" and not self._install(steering, "pip").ok:
            self.uv.host.notes.append("The environment has no pip, because its index did not supply one.")
        with working_in(self.planned.dest, self.uv.user):
            self.uv.host.remove(self._folder)

    def _first_that_resolves(self) -> tuple[_Steering, str]:
        """The project's other requirements may rule out a release that the plan chose. They win."""
        planned = self.planned
        wanted = (*planned.releases, *planned.limits)
        for constraints in dict.fromkeys((wanted, planned.limits, ())):
            steering = _Steering(constraints, planned.torch_index, tuple(self.request.torch_packages))
            output = self._install(steering, "--dry-run")
            if _UNSOLVABLE not in output.text:
                break
        self._require(output)
        if dropped := [it for it in wanted if it not in constraints]:
            self.uv.host.notes.append(f"The project's requirements rule out {' with '.join(dropped)}, and were obeyed.")
        return steering, output.text

    def _with_torch_family(self, steering: _Steering, resolved: dict[str, str]) -> _Steering:
        """Another package may have brought in torch or one of its companions."""
        fitting = self.planned.torch_indexes
        if "torch" not in resolved or not (steering.index or fitting):
            return steering
        if not steering.index:
            series = resolved["torch"] if resolved["torch"] in fitting else max(fitting, key=_as_numbers)
            steering = _Steering((*steering.constraints, f"torch=={series}.*"), fitting[series], ())
        return replace(steering, from_index=tuple(name for name in TORCH_FAMILY if name in resolved))

    def _install(self, steering: _Steering, *options: str) -> Output:
        host, request, planned = self.uv.host, self.request, self.planned
        constraints, sources = self._folder / "constraints.txt", self._folder / "pyproject.toml"
        arguments: list[str | HostPath] = [*options, *self._sources, *planned.additions]
        if request.manager == "pip":
            # Of several indexes, pip takes the best release, and uv only looks at the first that has the package.
            arguments.append("--index-strategy=unsafe-best-match")
        elif request.packaged and planned.has_sources:
            arguments += ["--editable", "."]
        variables = {}
        with working_in(planned.dest, self.uv.user):
            if steering.constraints:
                host.write(constraints, "".join(f"{line}\n" for line in steering.constraints))
                # uv splits this option's value at spaces.
                arguments += ["--constraints", constraints.relative_to(planned.dest)]
            if steering.index and steering.from_index:
                host.write(sources, _steering_file(steering.from_index, self.uv.settings.mirrored(steering.index)))
                arguments += ["--requirements", sources]
                names = (f"UV_INDEX_{_INDEX.upper()}_{part}" for part in ("USERNAME", "PASSWORD"))
                variables = dict(zip(names, self.uv.settings.mirror_login or ()))
        return self._pip(*arguments, **variables)

    def _pip(self, *arguments: str | HostPath, **variables: str) -> Output:
        return self.uv.run(["pip", "install", "--python", self.environment / "bin/python", *arguments], **variables)

    def _require(self, output: Output) -> None:
        if not output.ok:
            raise self._failure(output)

    def _failure(self, output: Output) -> CudafitError:
        fix = "correct the cause above, or check the host's network, cudafit_proxy and cudafit_pip_index."
        if not self.planned.has_sources:
            fix += f" If the files name local paths, first copy the whole project to {self.planned.dest}."
        what = f"uv could not install {self.request.source}, so {self.planned.path} is as it was"
        return failure(what, output.text or output.start_error, "project-environment", fix)

    @property
    def _sources(self) -> list[str]:
        names = (self.request.source, *self.request.more_sources)
        return [*(f"--requirements={name}" for name in names), *self._parts]

    @property
    def _parts(self) -> list[str]:
        return [*(f"--extra={it}" for it in self.request.extras), *(f"--group={it}" for it in self.request.groups)]

    @property
    def _folder(self) -> HostPath:
        return self.environment / "cudafit-plan"


def _steering_file(packages: tuple[str, ...], index: str) -> str:
    sources = "".join(f'{name} = {{ index = "{_INDEX}" }}\n' for name in packages)
    return _STEERING.format(dependencies=json.dumps(packages), sources=sources, name=_INDEX, url=json.dumps(index))


def _as_numbers(series: str) -> list[int]:
    return [int(part) for part in series.split(".")]
