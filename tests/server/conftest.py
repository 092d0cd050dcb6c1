import pytest

from tests.server.rig import Redis, Server


@pytest.fixture
def serve(tmp_path):
    """Return a function that starts a server in the test's folder, with options and environment."""
    servers = []

    def start(*arguments, **environment):
        servers.append(Server(tmp_path, len(servers), *arguments, **environment))
        return servers[-1].start()

    yield start
    for server in servers:
        server.kill()
    assert not [server.log for server in servers if "Traceback" in server.log]


@pytest.fixture
def redis(tmp_path):
    started = Redis(tmp_path).start()
    yield started
    started.kill()


@pytest.fixture(params=["sqlite", "redis"])
def store(request):
    return "store.db" if request.param == "sqlite" else request.getfixturevalue("redis").url


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """One server with no options, for tests that can share it."""
    started = Server(tmp_path_factory.mktemp("server"), "shared").start()
    yield started
    started.stop()
    assert "Traceback" not in started.log
