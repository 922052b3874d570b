"""The test bed's ports, against the kernel's own allocation."""

import socket
from contextlib import ExitStack

from testbed import ports


def test_a_reserved_port_is_not_handed_out_again():
    with ExitStack() as held:
        taken = {held.enter_context(ports.reserved()) for _ in range(300)}
        assert len(taken) == 300
        for _ in range(2000):
            with socket.create_server(("127.0.0.1", 0)) as other:
                assert other.getsockname()[1] not in taken


def test_a_server_listens_on_its_reserved_port():
    with (
        ports.reserved() as port,
        socket.create_server(("127.0.0.1", port)) as server,
        socket.create_connection(("127.0.0.1", port), timeout=10) as client,
    ):
        assert client.getpeername() == server.getsockname()
