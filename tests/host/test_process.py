"""With this machine's real programs."""

import os
import signal
import sys

from cudafit.host import process
from cudafit.host.program import script
from cudafit.proof import cli
from cudafit.proof.verify_command import program


def run(*command, **options):
    return process.run(command, environment={"PATH": os.environ["PATH"]}, **options)


def test_both_streams_arrive_line_by_line_whatever_their_bytes():
    lines = []
    output = run("sh", "-c", r"echo one; printf 'caf\351\rtwo\n' >&2; exit 3", on_line=lines.append)
    assert (output.status, lines) == (3, ["one", "caf\ufffd", "two"])


def test_a_daemon_that_keeps_the_output_open_does_not_hold_up_the_step():
    output = run("sh", "-c", "sleep 600 & echo $!")
    os.kill(int(output.text), signal.SIGKILL)
    assert output.ok


def test_a_large_input_and_output_do_not_block_each_other():
    assert run("cat", stdin="x" * 1_000_000, seconds=60).text == "x" * 1_000_000
    assert run("true", stdin="x" * 1_000_000).ok


def test_a_program_that_closes_its_output_is_still_stopped_at_its_limit():
    assert run("sh", "-c", "exec >&- 2>&-; sleep 600", seconds=0.2).timed_out


def test_a_script_carries_what_it_imports_and_no_more():
    text = script(cli.main, stored={}, argv=["--help"])
    assert "usage: cudafit-verify" in run(sys.executable, "-I", "-S", "-", stdin=text).text
    assert ("'cudafit.proof.on_gpu.gemm'" in text, "'cudafit.install" in text) == (True, False)
    assert program({"user": "é'\"\n"}).isascii()
    assert program({"user": "me", "size": 0}) == program({"size": 0, "user": "me"})
