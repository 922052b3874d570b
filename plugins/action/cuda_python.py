"""Checks the settings and the login, and finds the host a Python. No module can run before that."""

from __future__ import annotations

import base64
import re
import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleConnectionFailure, AnsibleError
from ansible.module_utils.parsing.convert_bool import boolean
from ansible.plugins.action import ActionBase
from ansible_collections.cudafit.stack.plugins.module_utils.cudafit.base.findings import CudafitError, Finding
from ansible_collections.cudafit.stack.plugins.module_utils.cudafit.base.paths import standalone_python
from ansible_collections.cudafit.stack.plugins.module_utils.cudafit.catalog import pythons
from ansible_collections.cudafit.stack.plugins.module_utils.cudafit.model.settings import Settings, parse
from ansible_collections.cudafit.stack.plugins.plugin_utils.bundle import Bundle
from ansible_collections.cudafit.stack.plugins.plugin_utils.run_settings import ROOT, RunSettings
from ansible_collections.cudafit.stack.plugins.plugin_utils.transfers import forget_prompt

_SYSTEM_PYTHONS = (
    "/usr/bin/python3",
    *(f"/usr/bin/python3.{minor}" for minor in range(14, 8, -1)),
    "/usr/local/bin/python3",
)
# Each candidate is run, because a name on the PATH may be a broken shim or a build without ssl. The compiled
# modules are what such a build lacks, and they load in half the time of their wrappers.
_TEST = "import sys, _ctypes, _lzma, _ssl; assert sys.version_info >= (3, 9)"
_NO_TERMINAL = re.compile("must have a tty")
_PIPELINING = ("ansible_pipelining", "ansible_ssh_pipelining")
_MINOR = next(iter(pythons.RELEASES))
_KEPT = f"{standalone_python(_MINOR)}/bin/python3"


class ActionModule(ActionBase):  # type: ignore[misc]
    _supports_check_mode = True

    def run(self, tmp: str | None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        _, arguments = self.validate_argument_spec(
            {
                "state": {"choices": ["found", "kept", "released"], "default": "found"},
                "settings": {"type": "dict", "default": {}},
                "as_root": {"type": "bool", "default": True},
                "temporary": {"type": "str"},
            }
        )
        variables = task_vars or {}
        try:
            if arguments["state"] == "found":
                return self._find(arguments, variables)
            return self._dispose(arguments["state"], arguments["temporary"], arguments["as_root"])
        except CudafitError as error:
            return {"failed": True, **error.result()}
        finally:
            self._remove_tmp_path(self._connection._shell.tmpdir)

    def _find(self, arguments: dict[str, Any], variables: dict[str, Any]) -> dict[str, Any]:
        host: dict[str, str] = {}
        chosen = str(self._templar.template(variables.get("ansible_python_interpreter", "auto_silent")))
        try:
            run = RunSettings(self._task, self._templar, variables)
            warnings, settings = run.check(), parse(arguments["settings"])
            # Someone else's playbook may add the user between two roles.
            prover = str(run.given.get("cuda_verify_user") or "") if _will_prove(run) else ""
            host = self._look(chosen, variables, prover)
            if "stranger" in host:
                message = f"cuda_verify_user is {prover}, and this host has no such user."
                raise CudafitError(Finding("no-user", message, "add the user first, or name another."))
            become = arguments["as_root"] and host["uid"] != "0"
            become_exe = self._avoid_sudo_rs(host)
            pipelining = not _declines_pipelining(variables)
            if become:
                pipelining = self._require_root(host, pipelining, run)
        except CudafitError as error:
            # With a Python, the report can still say what this host has installed.
            with suppress(AnsibleError, CudafitError):
                host = host or self._look(chosen, variables)
            return {"failed": True, **error.result(), **({"python": host["python"]} if "python" in host else {})}
        folder = "" if "python" in host else self._unpack(settings, host["arch"], become)
        return {
            "changed": False,
            "python": host.get("python", f"{folder}/python/bin/python3"),
            "chosen_python": chosen,
            "arch": host["arch"],
            "user": host["user"],
            "become": become,
            **({"become_exe": become_exe} if become_exe else {}),
            "temporary": folder,
            **({} if pipelining else {"pipelining": False}),
            "warnings": warnings,
        }

    def _look(self, chosen: str, variables: dict[str, Any], user: str = "") -> dict[str, str]:
        own = [variables["ansible_playbook_python"]] if self._connection.transport.endswith("local") else []
        candidates = [*([] if chosen.startswith("auto") else [chosen]), _SYSTEM_PYTHONS[0], _KEPT, *_SYSTEM_PYTHONS[1:]]
        return self._ask(
            f"for p in {shlex.join([*candidates, *own])}; do "
            f'"$p" -c "{_TEST}" </dev/null 2>/dev/null && echo "cudafit-python=$p" && break; done; '
            'echo "cudafit-uid=$(id -u)"; echo "cudafit-user=${SUDO_USER:-$(id -un)}"; '
            'echo "cudafit-arch=$(uname -m)"; '
            'case $(sudo --version </dev/null 2>&1) in sudo-rs*) echo "cudafit-rs=$(command -v sudo.ws)" ;; esac'
            + f"; id -- {shlex.quote(user)} >/dev/null 2>&1 || echo cudafit-stranger="
            * bool(user)
        )

    def _avoid_sudo_rs(self, host: dict[str, str]) -> str | None:
        """Ansible does not recognise the password prompt of sudo-rs. Ubuntu keeps the original sudo as sudo.ws."""
        context = self._play_context
        is_plain_sudo = str(context.become_method).endswith("sudo") and context.become_exe in (None, "sudo")
        if not (host.get("rs") and is_plain_sudo and context.become_pass):
            return None
        if self._connection.become:
            self._connection.become.set_option("become_exe", host["rs"])
        return host["rs"]

    def _dispose(self, state: str, folder: str, become: bool) -> dict[str, Any]:
        self._script({"action": state, "folder": folder, "home": str(standalone_python(_MINOR))}, become)
        return {"changed": state == "kept", "python": _KEPT}

    def _require_root(self, host: dict[str, str], pipelining: bool, run: RunSettings) -> bool:
        """Returns whether modules may be piped in. ssh gives those no terminal, which `requiretty` demands."""
        piped = pipelining and self._connection.transport.endswith("ssh")
        answer = self._refusal_of_root(piped)
        forced = run.typed.keys() & set(_PIPELINING)
        if piped and _NO_TERMINAL.search(answer) and not forced:
            answer, pipelining = self._refusal_of_root(piped=False), False
        if not answer:
            return pipelining
        cause = " ".join(answer.replace("cudafit-uid=", "it stays user ").split())[:300]
        fix = "pass --ask-become-pass (-K) if sudo wants a password, or connect as root or a user with sudo."
        if _NO_TERMINAL.search(answer):
            fix = f"add `Defaults:{host['user']} !requiretty` to the host's sudoers"
            fix += f", or leave out {min(forced)}." if piped and forced else "."
        elif host.get("rs") == "" and self._play_context.become_pass:
            fix = "run `sudo apt install sudo` on the host, because Ansible cannot give sudo-rs a password."
        raise CudafitError(Finding("no-sudo", f"{host['user']} cannot become root: {cause}", fix))

    def _refusal_of_root(self, piped: bool) -> str:
        try:
            done = self._run('echo "cudafit-uid=$(id -u)"', become=True, piped=piped)
        except AnsibleError as error:
            if isinstance(error, AnsibleConnectionFailure) and "privilege escalation" not in str(error):
                raise
            return str(error)
        return "" if "cudafit-uid=0" in done["stdout"].split() else done["stderr"] or done["stdout"] or "no answer"

    def _unpack(self, settings: Settings, machine: str, become: bool) -> str:
        archive = pythons.archive(_MINOR, machine)
        login = ":".join(settings.mirror_login or ())
        url, sha256 = settings.mirrored(archive.url), settings.checksums.get(archive.file, archive.sha256)
        given = {"action": "unpack", "url": url, "file": archive.file, "sha256": sha256, "login": login}
        if settings.bundle:
            given["url"] = f"file://{self._send(Bundle(settings.bundle).file_with(sha256, archive.file))}"
        return self._script(given, become, settings.proxy)["folder"]

    def _send(self, path: Path) -> str:
        return str(self._transfer_file(str(path), self._upload_path("python.tgz")))

    def _upload_path(self, name: str) -> str:
        folder = self._connection._shell.tmpdir or self._make_tmp_path()
        forget_prompt(self._connection)
        return str(self._connection._shell.join_path(folder, name))

    def _script(self, given: dict[str, str], become: bool, exported: Mapping[str, str] | None = None) -> dict[str, str]:
        """The values travel inside the file, because sudo and -vvv log command lines, and some are passwords."""
        head = [f"export {name}={shlex.quote(value)}" for name, value in (exported or {}).items()]
        head += [f"{name}={shlex.quote(value)}" for name, value in given.items()]
        body = (ROOT / "roles/cuda_host/files/standalone-python.sh").read_text()
        remote = self._upload_path("python.sh")
        self._transfer_data(remote, "\n".join([*head, body]))
        return self._ask(f"sh {shlex.quote(remote)} </dev/null", become)

    def _run(self, command: str, become: bool, piped: bool = False) -> Any:
        """Encoded, because on the way to WSL2 both cmd.exe and a second shell would expand parts of it."""
        encoded = base64.b64encode(command.encode()).decode()
        with nullcontext() if become else self._as_login_user():
            if piped:
                return self._low_level_execute_command("sh", sudoable=become, in_data=f"{command}\n".encode())
            return self._low_level_execute_command(f"echo {encoded} | base64 -d | sh", sudoable=become)

    @contextmanager
    def _as_login_user(self) -> Iterator[None]:
        """The WSL connection logs in as root when the task has `become`, whatever the single command asks for."""
        connection = self._connection
        switched = connection.transport.endswith("wsl") and connection.get_option("become")
        if switched:
            connection.set_option("become", False)
        try:
            yield
        finally:
            if switched:
                connection.set_option("become", True)

    def _ask(self, command: str, become: bool = False) -> dict[str, str]:
        done = self._run(command, become)
        answers = dict(re.findall(r"(?m)^cudafit-(\w+)=(.*?)\r?$", done["stdout"]))
        if "code" in answers:
            raise CudafitError(Finding(answers["code"], answers["message"], answers["fix"]))
        if done["rc"] or not answers:
            message = f"The host's shell failed: {' '.join((done['stderr'] or done['stdout']).split())[-500:]}"
            raise CudafitError(Finding("no-python", message, "check that this is a Linux host."))
        return answers


def _will_prove(run: RunSettings) -> bool:
    only, skip = run.tags
    return run.playbook in ("site", "verify") and bool({"all", "verify"} & set(only)) and "verify" not in skip


def _declines_pipelining(variables: dict[str, Any]) -> bool:
    """The playbooks turn it on with a variable that outranks the inventory's. hostvars leaves that one out."""
    own = variables["hostvars"][variables["inventory_hostname"]]
    return any(not boolean(own[name], strict=False) for name in _PIPELINING if name in own)
