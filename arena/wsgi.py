import gc
import os

from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "arena.settings")
# A large class's pages make many objects. At its usual pace, the collector would take a third of their time.
gc.set_threshold(50_000)
application = get_wsgi_application()
