"""Answering HTTP on a socket."""

import asyncio
import logging
import socket
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

import uvicorn
from starlette.types import ASGIApp

from xgstream.errors import InputError
from xgstream.server.app import Api
from xgstream.server.guard import Guard, is_loopback, parse_origin
from xgstream.server.options import Options
from xgstream.server.service import Service


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """A request that is cut short by a stop has not failed."""
    was_cancelled = record.exc_info and record.exc_info[0] is asyncio.CancelledError
    return not (was_cancelled or "graceful shutdown exceeded" in str(record.msg))


def configuration(app: ASGIApp) -> uvicorn.Config:
    logging.getLogger("uvicorn.error").addFilter(_is_worth_logging)
    return uvicorn.Config(
        app,
        lifespan="off",
        ws="none",
        log_config=None,
        log_level="warning",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=75,  # longer than a proxy's usual minute, so that it closes first
        timeout_graceful_shutdown=3,
    )


def loop_factory() -> Callable[[], asyncio.AbstractEventLoop] | None:
    if sys.platform == "win32":
        return None
    import uvloop

    return uvloop.new_event_loop


class Listener:
    """Takes its port at once, so that a wrong option is refused before the store is touched."""

    def __init__(self, options: Options) -> None:
        host, self._token = options.host, options.token
        if not options.token and (options.allowed_hosts or not is_loopback(host)):
            raise InputError(
                "other machines could reach this server, so it needs a token for writes: "
                "set XGSTREAM_TOKEN to a long random secret"
            )
        names = {name.lower() for name in options.allowed_hosts}
        self._hosts = names if names or is_loopback(host) else None
        self._origins = [parse_origin(origin) for origin in options.allowed_origins]
        try:
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            self.socket = socket.create_server((host, options.port), family=family)
        except OSError as error:
            raise InputError(f"cannot listen on {host} port {options.port}: {error.strerror}") from None
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{self.socket.getsockname()[1]}"
        _allow_many_files()

    @asynccontextmanager
    async def answering(self, service: Service) -> AsyncIterator[None]:
        app = Guard(Api(*service).app(), self._token, self._hosts, self._origins)
        server, viewers = uvicorn.Server(configuration(app)), service.replica.viewers
        async with asyncio.TaskGroup() as group:
            keeping_alive = group.create_task(viewers.keep_alive())
            group.create_task(server.serve([self.socket]))
            yield
            keeping_alive.cancel()
            viewers.dismiss()
            server.should_exit = True


def _allow_many_files() -> None:
    """Each viewer is a file, and the usual soft limit is 1,024."""
    if sys.platform != "win32":
        import resource

        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
