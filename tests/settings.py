"""The site's settings, with a throwaway data folder. ARENA_TEST_DATABASE_URL runs the suite on PostgreSQL."""

import atexit
import os
import shutil
import tempfile

_data = tempfile.mkdtemp(prefix="arena-tests-")
atexit.register(shutil.rmtree, _data, ignore_errors=True)
for _name in [name for name in os.environ if name.startswith("ARENA_") and "_TEST_" not in name]:
    del os.environ[_name]
os.environ |= {"ARENA_DATA": _data, "ARENA_DATABASE_URL": os.environ.get("ARENA_TEST_DATABASE_URL", "")}

from arena.settings import *  # noqa: E402, F403
from arena.settings import DATABASES  # noqa: E402

# Commands that tests start must not inherit these.
del os.environ["ARENA_DATA"], os.environ["ARENA_DATABASE_URL"]

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file and not memory, so that threads lock it as they do on a real site.
    DATABASES["default"]["TEST"] = {"NAME": os.path.join(_data, "test.sqlite3")}
ARENA_LADDER = False
# Otherwise each new test client would list and open every static file.
WHITENOISE_AUTOREFRESH = True
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
