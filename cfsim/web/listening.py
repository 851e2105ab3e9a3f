"""The sockets that the server listens on, and the server itself."""

import ipaddress
import socket
from collections.abc import Sequence
from contextlib import ExitStack

import ifaddr
import uvicorn

from cfsim.errors import Argument, CfsimError
from cfsim.web.app import application
from cfsim.web.guard import Guard, new_token
from cfsim.web.services import Services

LOOPBACK = "127.0.0.1"
_MOST_CONNECTIONS = 100
# The likeliest to be a home network comes first.
_PRIVATE_NETWORKS = list(
    map(ipaddress.ip_network, ["192.168.0.0/16", "10.0.0.0/8", "172.16.0.0/12"])
)


def lan_addresses() -> list[str]:
    """List this machine's addresses on private networks. Nothing is sent to find them."""
    own = [ip.ip for adapter in ifaddr.get_adapters() for ip in adapter.ips]
    version_4 = sorted({ipaddress.ip_address(ip) for ip in own if isinstance(ip, str)}, key=int)
    found = [str(ip) for network in _PRIVATE_NETWORKS for ip in version_4 if ip in network]
    if not found:
        raise CfsimError(
            "This machine is not on a private network. Join the phone's Wi-Fi, or leave out ",
            Argument("lan"),
            ".",
        )
    return found


class WebServer:
    """Listens on loopback and on the `lan` addresses, from the moment that it is made.

    Port 0 is any free port.
    """

    def __init__(self, services: Services, port: int = 0, lan: Sequence[str] = ()) -> None:
        self._services = services
        self._sockets = _listening([LOOPBACK, *lan], port)
        self.port: int = self._sockets[0].getsockname()[1]
        self.token = new_token()
        names = [LOOPBACK, "localhost", *lan]
        hosts = [f"{name}:{self.port}" for name in names] + (names if self.port == 80 else [])
        self._guard = Guard(application(services), self.token, hosts)
        config = uvicorn.Config(
            self._guard,
            lifespan="off",
            ws="none",
            log_level="error",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            limit_concurrency=_MOST_CONNECTIONS,
            timeout_graceful_shutdown=1,
        )
        self._server = uvicorn.Server(config)

    def address(self, host: str = LOOPBACK) -> str:
        return f"http://{host}:{self.port}/{self.token}/"

    def one_time_address(self) -> str:
        return f"http://{LOOPBACK}:{self.port}/{self._guard.new_ticket()}/"

    def run(self) -> None:
        """Serve until Ctrl-C, or until `stop`."""
        try:
            self._server.run(self._sockets)
        finally:
            self._services.close()

    def stop(self) -> None:
        self._server.should_exit = True


def _listening(hosts: Sequence[str], port: int) -> list[socket.socket]:
    sockets = []
    with ExitStack() as on_failure:
        for host in hosts:
            try:
                made = on_failure.enter_context(socket.create_server((host, port)))
            except OSError as error:
                cause = str(error.strerror).partition(" (")[0]
                raise CfsimError(
                    f"Cannot listen on {host}:{port}: {cause}. Choose another ",
                    Argument("port"),
                    ".",
                ) from None
            # Without this, a response's body waits 40 ms for its headers to be acknowledged.
            made.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            port = made.getsockname()[1]
            sockets.append(made)
        on_failure.pop_all()
    return sockets
