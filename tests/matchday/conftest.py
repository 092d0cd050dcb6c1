import pytest

from tests.matchday.helpers import server_in


@pytest.fixture
def server(tmp_path):
    with server_in(tmp_path) as running:
        yield running
