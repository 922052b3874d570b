#!/usr/lib/simulated/python3 -Es
"""mokutil's questions. A key counts as enrolled by its common name."""

import sys

import machine

host = machine.read()
question, *arguments = sys.argv[1:]
if question == "--sb-state":
    print(f"SecureBoot {'enabled' if host['secure_boot'] else 'disabled'}")
elif question in ("--list-enrolled", "-l"):
    print(*(f"        Issuer: CN={name}\n        Subject: CN={name}" for name in host["enrolled"]), sep="\n")
elif question in ("--test-key", "-t"):
    subject = machine.output("openssl", "x509", "-inform", "DER", "-noout", "-subject", "-in", arguments[0])
    if not subject:
        sys.exit("Not a valid x509 certificate")
    enrolled = subject.rpartition("CN = ")[2] in host["enrolled"]
    print(f"{arguments[0]} is {'already' if enrolled else 'not'} enrolled")
    sys.exit(int(enrolled))
else:
    sys.exit("mokutil: this would ask for a password at the terminal")
