"""site.yml, verify.yml and uninstall.yml with a project, the real uv, and a mirror that wants a login."""

import pytest

from testbed import hosts, uv
from testbed.small_wheels import publish
from tests.scenarios.support import NO_PROOF, UNINSTALL, changed, fails, files, passes

pytestmark = pytest.mark.slow


def test_a_project_gets_its_python_and_environment_and_keeps_them_through_uninstall(tmp_path):
    project, served = tmp_path / "my model", tmp_path / "served"
    project.mkdir()
    index = f"{hosts.PRIVATE_MIRROR}/wheels.test/simple/"
    (project / "requirements.txt").write_text(f"--index-url {index}\ntool==1.0\n")
    (project / ".python-version").write_text("3.11\n")
    for name in ("tool", "pip"):
        publish(served / "wheels.test/simple", name, "1.0")
    variables = {"cudafit_project": str(project), "cudafit_mirror": hosts.PRIVATE_MIRROR, "cudafit_pip_index": index}
    variables.update(cuda_toolkit_version="none", cudnn_version="none")
    with hosts.start("wsl2") as host:
        host.serve(served)
        uv.offer_python(host)
        home = f"/home/{host.user}"
        activate = f"source '{home}/my model/.venv/bin/activate'"

        output = passes(host, "--diff", "-vvv", **variables)
        assert activate in output.rpartition("CUDAFIT REPORT")[2]
        shown = "\n".join(line for line in output.splitlines() if "extra_vars" not in line)
        assert "s3cret" not in shown + (host.reports / "report.json").read_text()
        assert "] no-framework: " in output, "the proof did not get the environment"
        ran = host.run(f"{activate} && tool && python -V", user=host.user).output
        assert ran.startswith(f"1.0 {home}/my model/.venv\nPython 3.11")
        assert not host.run(f"find {home} ! -user {host.user}").output
        assert changed(passes(host, *NO_PROOF, **variables, cudafit_project_environment="update")) == 0

        fails(host, "project-environment", playbook="playbooks/verify.yml", **variables, cudafit_project_dest="other")

        before = files(host, home)
        assert f"{home}/my model/.venv and the project's files are yours" in passes(host, playbook=UNINSTALL)
        assert files(host, home) == before
        assert host.run("test -e /opt/cudafit", check=False).status
        assert host.run(f"{activate} && tool && python -V", user=host.user).output == ran
