"""The product's own settings, pointed away from any real installation.

KB_TEST_DATABASE_URL runs the suite on that PostgreSQL server instead of SQLite.
"""

import atexit
import os
import shutil
import tempfile

for name in [name for name in os.environ if name.startswith("KB_") and not name.startswith("KB_TEST_")]:
    del os.environ[name]
os.environ["KB_DATA_DIR"] = tempfile.mkdtemp(prefix="kbportal-tests-")
os.environ["KB_DATABASE_URL"] = os.environ.get("KB_TEST_DATABASE_URL", "")
atexit.register(shutil.rmtree, os.environ["KB_DATA_DIR"], ignore_errors=True)

from kbportal.settings import *  # noqa: E402, F403
from kbportal.settings import DATA_DIR, DATABASE_URL, DATABASES  # noqa: E402

if not DATABASE_URL:
    # A file, as in production: a database in memory has no write-ahead log and cannot serve several threads.
    DATABASES["default"]["TEST"] = {"NAME": str(DATA_DIR / "test.sqlite3")}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
TALLY_FLUSH_SECONDS = 0
# Otherwise each new test client walks the static folders before its first request.
WHITENOISE_AUTOREFRESH = True
