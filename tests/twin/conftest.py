import pytest
import services


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    return services.make_certificate(tmp_path_factory.mktemp("certificates"), "server")


@pytest.fixture(scope="session")
def other_certificate(tmp_path_factory):
    return services.make_certificate(tmp_path_factory.mktemp("certificates"), "other")


@pytest.fixture
def broker():
    with services.Mosquitto() as server:
        yield server


@pytest.fixture(scope="module")
def _postgresql(certificate):
    with services.PostgreSQL(certificate) as server:
        yield server


@pytest.fixture
def database(_postgresql, monkeypatch):
    monkeypatch.setenv("DB_PASSWORD", _postgresql.password)
    if _postgresql.process is None:
        _postgresql.start()
    return _postgresql


@pytest.fixture
def web():
    with services.WebService() as server:
        yield server
