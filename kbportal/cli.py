"""The `kbportal` command, which is also `manage.py`."""

import gc
import io
import os
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, find_commands

VERSION = "0.2.0"
# Each of these would point the demo at something real.
REAL_SERVICES = ("KB_DATABASE_URL", "KB_REDIS_URL", "KB_CHROMA_URL", "KB_EMAIL_URL")
REAL_SIGN_ON = ("KB_OIDC_ISSUER", "KB_OIDC_CLIENT_ID", "KB_OIDC_CLIENT_SECRET", "KB_PASSWORDS")
DEMO_FOLDER_PREFIX = f"kbportal-demo-{os.getpid()}-"


def main() -> None:
    os.umask(0o077)
    # At Python's 700, a batch of claims is walked many times while it is still in use.
    gc.set_threshold(20_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # As on standard error: a name that the locale cannot encode must not end an import half-way.
        sys.stdout.reconfigure(errors="backslashreplace")
    # Django would give its own version, and bury our commands among its own, such as flush.
    match sys.argv[1:]:
        case ["--version" | "version"]:
            print(VERSION)
            return
        case [] | ["--help" | "-h" | "help"]:
            commands = sorted(find_commands(str(Path(__file__).with_name("management"))))
            print(f"Commands: {', '.join(commands)}\nkbportal COMMAND --help describes one.")
            return
    os.environ["DJANGO_SETTINGS_MODULE"] = "kbportal.settings"
    if sys.argv[1:2] != ["serve"] or "--demo" not in sys.argv:
        _run()
        return
    # Settings are read once, so the demo's own folder must be chosen before Django starts.
    with tempfile.TemporaryDirectory(prefix=DEMO_FOLDER_PREFIX) as folder:
        os.environ.update(dict.fromkeys(REAL_SERVICES + REAL_SIGN_ON, ""), KB_DATA_DIR=folder)
        _run()


def _run() -> None:
    try:
        # Django would hold this error back, and then report it as a traceback from somewhere else.
        import_module("kbportal.settings")
        execute_from_command_line(sys.argv)
    except ImproperlyConfigured as error:
        sys.exit(f"kbportal cannot start: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
