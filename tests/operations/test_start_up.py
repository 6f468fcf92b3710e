"""Settings and mixes of services that stop a process before it does any harm."""

import pytest
from django.core.exceptions import ImproperlyConfigured

from deploy.services import free_port
from kbportal import data_folder, environment

# Nothing listens there.
NOWHERE = f"127.0.0.1:{free_port()}"
DATABASE = {"KB_DATABASE_URL": f"postgresql://kb:hunter22@{NOWHERE}/kb"}
REDIS = {"KB_REDIS_URL": f"redis://{NOWHERE}/0"}
CHROMA = {"KB_CHROMA_URL": f"http://{NOWHERE}"}
SERVE = "serve --port 0"


@pytest.mark.parametrize(
    ("settings", "command", "advice"),
    [
        ({"KB_DATABASE_URL": "mysql://kb:hunter22@localhost/kb"}, "verify", "KB_DATABASE_URL must look like"),
        ({"KB_DATABSE_URL": "postgresql:///kb"}, "verify", "Did you mean KB_DATABASE_URL?"),
        ({"KB_LOG_LEVEL": "loud"}, SERVE, "KB_LOG_LEVEL must be one of"),
        ({"KB_TOKEN_REQUESTS_PER_MINUTE": "many"}, SERVE, "must be a whole number"),
        ({"KB_RETRIEVER": "retrieval.retrievers.Missing"}, SERVE, "KB_RETRIEVER must be"),
        (DATABASE, "verify", "KB_DATABASE_URL cannot be reached"),
        ({}, "worker", "needs KB_DATABASE_URL (PostgreSQL) and KB_REDIS_URL and KB_CHROMA_URL."),
        (DATABASE | CHROMA, "beat", "needs KB_REDIS_URL."),
        (DATABASE, f"{SERVE} --processes 2", "needs KB_REDIS_URL and KB_CHROMA_URL."),
        (DATABASE | REDIS, SERVE, "needs KB_CHROMA_URL."),
        (REDIS | CHROMA, SERVE, "needs KB_DATABASE_URL (PostgreSQL)."),
    ],
)
def test_start_up_stops_with_advice_and_no_password(installation, settings, command, advice):
    installation.env |= settings
    refused = installation.run(*command.split(), check=False)
    assert refused.returncode == 1
    assert advice in refused.stderr
    assert "Traceback" not in refused.stderr
    assert "hunter22" not in refused.stderr


@pytest.mark.parametrize(
    "address",
    [
        "kb.example.com",
        "https://",
        "https://kb.example.com/kb",
        "https://a:b@kb.example.com",
        "http://kb:port",
    ],
)
def test_an_address_is_a_scheme_a_host_and_perhaps_a_port(monkeypatch, address):
    monkeypatch.setenv("KB_BASE_URL", address)
    with pytest.raises(ImproperlyConfigured, match="KB_BASE_URL must look like"):
        environment.origin("KB_BASE_URL", "https://kb.example.com")


def test_an_address_may_be_typed_loosely(monkeypatch):
    monkeypatch.setenv("KB_BASE_URL", " https://KB.example.com:8443/\n")
    assert environment.origin("KB_BASE_URL", "") == "https://kb.example.com:8443"


def test_a_folder_that_all_users_share_is_not_taken_over(tmp_path):
    tmp_path.chmod(0o1777)
    with pytest.raises(ImproperlyConfigured, match="shared by all users"):
        data_folder.prepare(tmp_path)
    assert tmp_path.stat().st_mode & 0o777 == 0o777


def test_a_data_folder_that_cannot_be_made_is_explained(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ImproperlyConfigured, match="Not a directory"):
        data_folder.prepare(tmp_path / "file/data")


def test_an_old_sqlite_is_named(installation, tmp_path):
    pretence = "import sqlite3; sqlite3.sqlite_version, sqlite3.sqlite_version_info = '3.34.1', (3, 34, 1)"
    (tmp_path / "sitecustomize.py").write_text(pretence)
    installation.env["PYTHONPATH"] = str(tmp_path)
    assert "SQLite 3.34.1, and kbportal needs 3.35" in installation.run("verify", check=False).stderr
    assert not (installation.folder / "kbportal.sqlite3").exists()


def test_a_name_that_the_terminal_cannot_show_does_not_break_a_command_off(installation):
    installation.env["PYTHONIOENCODING"] = "ascii"
    assert installation.run("space", "add", "café").stdout == "Created the space caf\\xe9.\n"


def test_a_short_command_imports_neither_the_model_nor_the_server(installation):
    installation.env["PYTHONPROFILEIMPORTTIME"] = "1"
    imports = installation.run("token", "nobody", check=False).stderr
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in imports.splitlines()}
    assert "governance" in imported
    assert not imported & {
        "onnxruntime",
        "chromadb",
        "numpy",
        "uvicorn",
        "mcp",
        "celery",
        "prometheus_client",
    }
