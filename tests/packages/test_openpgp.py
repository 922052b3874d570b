import os
import re
import subprocess
import tempfile

import pytest
from cudafit.formats import openpgp


@pytest.fixture(scope="module")
def gpg():
    # A short path, because the agent's socket lives in it.
    with tempfile.TemporaryDirectory() as home:
        environment = {**os.environ, "GNUPGHOME": home}

        def call(*arguments, data=None):
            command = ["gpg", "--batch", "--passphrase", "", *arguments]
            return subprocess.run(command, input=data, env=environment, capture_output=True, check=True).stdout

        call("--quick-generate-key", "First <first@example.test>", "rsa2048")
        call("--quick-generate-key", "Second <second@example.test>", "ed25519")
        yield call
        subprocess.run(["gpgconf", "--kill", "all"], env=environment, check=True)


def fingerprints(listing):
    return re.findall(r"(?m)^pub:.*\nfpr:+(\w+):", listing.decode())


@pytest.mark.parametrize("options", [[], ["--armor"]])
def test_fingerprints_are_those_of_gpg(gpg, options):
    expected = fingerprints(gpg("--with-colons", "--list-keys"))
    assert len(expected) == 2
    assert list(openpgp.keys(gpg(*options, "--export"))) == expected


def test_one_key_is_taken_without_its_neighbour(gpg):
    wanted, packets = list(openpgp.keys(gpg("--export")).items())[1]
    assert fingerprints(gpg("--with-colons", "--show-keys", data=openpgp.armor(packets).encode())) == [wanted]


def test_a_page_or_a_cut_file_is_no_key(gpg):
    for data in (b"<html>Proxy login</html>", gpg("--export")[:-20]):
        with pytest.raises(ValueError):
            openpgp.keys(data)
