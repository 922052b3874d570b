#!/usr/lib/simulated/python3 -Es
"""The login shell of a "Windows" user: as much of cmd.exe and wsl.exe as a command meets on its way to WSL2."""

import os
import re
import sys

line = sys.argv[2]
if "%" in line:
    sys.exit("cmd.exe would expand the % in this command.")
# cmd.exe does not know \" for a quote, so every second piece is outside of quotes to it.
if any(set(piece) & set("&|<>^") for piece in line.split('"')[::2]):
    sys.exit("cmd.exe would take a part of this command for its own.")
call = re.fullmatch(r"wsl\.exe --distribution (\S+) --user (\S+) -- (.*)", line, re.DOTALL)
if not call:
    sys.exit(f"'{line.split()[0]}' is not recognized as an internal or external command.")
if call[1] != "Ubuntu-22.04":
    sys.exit("There is no distribution with the supplied name.")
# wsl.exe hands the rest to the user's shell as it is, with Windows' quotes.
os.execv("/usr/sbin/runuser", ["runuser", "--login", call[2], "--command", call[3]])
