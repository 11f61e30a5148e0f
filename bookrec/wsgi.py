from importlib import import_module

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from threadpoolctl import threadpool_limits

from bookrec.runtime import database, thrift
from catalog.core import folders

thrift.import_without_extras()
application = get_wsgi_application()

# Otherwise the first visitor waits for every view to be imported.
import_module(settings.ROOT_URLCONF)
# A request multiplies small matrices, where more threads only fight the other requests.
threadpool_limits(1, "blas")
database.pool_connections()
folders.fetch_in_background()
