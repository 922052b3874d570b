"""What an action has to do before it sends a host a file or a module."""

from __future__ import annotations

from typing import Any


def forget_prompt(connection: Any) -> None:
    """Or the WSL connection, while it sends a file, waits forever for the last command's sudo prompt."""
    if connection.become:
        connection.become.prompt = ""
