"""Runs the tests that use the test database on a private PostgreSQL. Arguments go to pytest."""

import os
import subprocess
import sys

from deploy import services

if __name__ == "__main__":
    services.unwind_on_signals()
    with services.scratch_folder() as folder, services.postgresql(folder, durable=False) as server:
        server.wait_until_ready()
        command = [sys.executable, "-m", "pytest", "-m", "database and not sqlite", *sys.argv[1:]]
        sys.exit(subprocess.call(command, env={**os.environ, "KB_TEST_DATABASE_URL": server.url}))
