"""Loopback ports for servers that must be told their port before they start."""

import socket
from contextlib import contextmanager


@contextmanager
def reserved():
    """A port that Linux gives to nobody else, and on which a server that sets SO_REUSEADDR can still listen.

    A port that was only found free can be the next one that the kernel hands out.
    """
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]
