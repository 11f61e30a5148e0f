"""What `bookrec serve` runs: the WSGI application, behind a gateway that waits for slow clients."""

import resource

from bookrec import wsgi
from bookrec.http.gateway import Gateway
from bookrec.runtime.load import Meter

# Each connection is an open file, and many systems allow only 1,024 until asked for more.
OPEN_FILES = 10_240

_allowed, _most = resource.getrlimit(resource.RLIMIT_NOFILE)
resource.setrlimit(resource.RLIMIT_NOFILE, (max(_allowed, min(OPEN_FILES, _most)), _most))

_gateway = Gateway(wsgi.application)
application = Meter(_gateway)
application.start_reporting(_gateway.end_threads)
