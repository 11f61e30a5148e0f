import re
from datetime import timedelta
from ipaddress import ip_network
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext
import environ
import jinja2
import platformdirs
from django.core.exceptions import ImproperlyConfigured
from django.http.request import split_domain_port
from django.utils.csp import CSP

from bookrec.api.core import settings as api_settings
from bookrec.runtime import database, datadir, mail, rates, redis_url

django_stubs_ext.monkeypatch()
env = environ.Env()

DEMO: bool = env.bool("BOOKREC_DEMO", False)
_data_dir = datadir.prepare(
    Path(env.str("BOOKREC_DATA_DIR", "") or platformdirs.user_data_dir("bookrec"))
)
DATA_DIR: Path = datadir.prepare(_data_dir / "demo") if DEMO else _data_dir
datadir.hold_caches_if_read_only(DATA_DIR)
_database_url = "" if DEMO else env.str("DATABASE_URL", "")
REDIS_URL = "" if DEMO else redis_url.with_checked_certificate(env.str("REDIS_URL", ""))

DEBUG = env.bool("BOOKREC_DEBUG", False)
SECRET_KEY = env.str("BOOKREC_SECRET_KEY", "") or datadir.secret_key(DATA_DIR)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.list("BOOKREC_ALLOWED_HOSTS", default=[])]
# For links in emails, which must not take their host from a request.
SITE_URL: str = env.str("BOOKREC_URL", "").rstrip("/")
if SITE_URL:
    if not re.fullmatch(r"https?://[^/\s]+", SITE_URL):
        raise ImproperlyConfigured("BOOKREC_URL must look like https://books.example.org.")
    ALLOWED_HOSTS.append(split_domain_port(urlsplit(SITE_URL).netloc)[0])


# A proxy in front speaks HTTPS. Whoever forges this header fools the site only about themselves.
SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SITE_URL.startswith("https:")
if SECURE_SSL_REDIRECT:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    SECURE_SSL_HOST = urlsplit(SITE_URL).netloc
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = env.bool(
        "BOOKREC_HSTS_SUBDOMAINS", False
    )
    CSRF_TRUSTED_ORIGINS = [SITE_URL]
_local_proxies = ["127.0.0.1", "::1"] if SECURE_SSL_REDIRECT else []
_proxies = env.list("BOOKREC_TRUSTED_PROXIES", default=_local_proxies)
try:
    TRUSTED_PROXIES = [ip_network(each.strip(), strict=False) for each in _proxies]
except ValueError as _error:
    raise ImproperlyConfigured(f"BOOKREC_TRUSTED_PROXIES: {_error}.") from None

INSTALLED_APPS = [
    "bookrec",
    "recommender",
    "catalog.books",
    "catalog.collections",
    "catalog.imports",
    "catalog.jobs",
    "catalog.lookup",
    "catalog.reader_imports",
    "catalog.ratings",
    "catalog.readers",
    "catalog.reports",
    "catalog.search",
    "catalog.site",
    "catalog.sync",
    "bookrec.admin.apps.AdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "corsheaders",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "knox",
    "rest_framework",
]
MIDDLEWARE = [
    "bookrec.http.proxies.client_address",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.gzip.GZipMiddleware",
    "django.middleware.http.ConditionalGetMiddleware",
    "corsheaders.middleware.CorsMiddleware",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "bookrec.http.access.AccessMiddleware",
]
ROOT_URLCONF = "bookrec.urls"
TIME_ZONE = env.str("BOOKREC_TIME_ZONE", "UTC")
LANGUAGE_CODE = "en-gb"
USE_I18N = False

# Storage

DATABASES = {"default": database.configure(_database_url, DATA_DIR)}
_timeouts = {"socket_timeout": 1, "socket_connect_timeout": 1}
CACHES = {
    "default": {"BACKEND": "bookrec.runtime.cache.ForgivingCache"}
    | (
        {
            "SHARED": "bookrec.runtime.redis_cache.SharedRedisCache",
            "FAILURE": "redis.RedisError",
            "LOCATION": REDIS_URL,
            "OPTIONS": _timeouts,
        }
        if REDIS_URL
        else {
            "SHARED": "diskcache.DjangoCache",
            "FAILURE": "diskcache.Timeout",
            "LOCATION": str(DATA_DIR / "cache"),
            "SHARDS": 1,
            "DATABASE_TIMEOUT": 5,
        }
    )
}
_storage = "" if DEMO else env.str("BOOKREC_STORAGE", "")
MEDIA_ROOT = DATA_DIR / "files"
if _storage.startswith("s3://"):
    STORAGES = {
        "default": {"BACKEND": "bookrec.runtime.s3.S3Storage", "OPTIONS": {"url": _storage}},
        "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
    }
elif "://" in _storage:
    raise ImproperlyConfigured("BOOKREC_STORAGE must be a folder, or look like s3://bucket/prefix.")
elif _storage:
    MEDIA_ROOT = Path(_storage).expanduser().resolve()
# The import form has a field for every column of every file.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 5000
FILE_UPLOAD_PERMISSIONS = 0o600

# Jobs

# The import job calls it, and the catalog may not import the recommender.
BACKGROUND_DIGESTER = "recommender.building.background.digest_background"
JOB_HANDLERS = {
    "import": "catalog.imports.pipeline.run_import",
    "fetch": "catalog.imports.schedules.fetching.run_fetch",
    "reindex": "catalog.search.indexing.run_reindex",
    "rebuild": "recommender.building.rebuild.run_rebuild",
    "text_model": "recommender.text.job.run_text_model",
    "evaluate": "recommender.studies.jobs.run_evaluation",
    "comparison": "recommender.studies.jobs.run_comparison",
    "survey": "recommender.studies.jobs.run_survey",
    "trial": "recommender.studies.jobs.run_trial",
    "library": "catalog.reader_imports.importing.run_reader_import",
    "erase": "catalog.workflows.erasing.run_erasure",
    "duplicates": "catalog.workflows.duplicates.run_search",
    "mail": "bookrec.accounts.passwords.run_mail",
    "lookup": "catalog.lookup.backlog.run_lookup",
    "covers": "catalog.lookup.cover_job.run_covers",
}
GOODBOOKS_URL: str = env.str(
    "BOOKREC_GOODBOOKS_URL",
    "https://raw.githubusercontent.com/zygmuntz/goodbooks-10k/"
    "6dd165b555a7b47b2dd36743a425776e641ff50c",
).rstrip("/")
# Another server to ask in Open Library's place, for its covers too.
OPEN_LIBRARY_URL: str = env.str("BOOKREC_OPEN_LIBRARY_URL", "").strip().rstrip("/")
if OPEN_LIBRARY_URL and not re.fullmatch(r"https?://[^/\s]+(/[^\s?#]+)?", OPEN_LIBRARY_URL):
    raise ImproperlyConfigured("BOOKREC_OPEN_LIBRARY_URL must look like https://books.example.org.")
REBUILD_INTERVAL = timedelta(minutes=env.float("BOOKREC_REBUILD_MINUTES", 15))
CELERY_BROKER_URL = REDIS_URL or "filesystem://localhost"
if not REDIS_URL:
    CELERY_BROKER_TRANSPORT = "bookrec.runtime.broker:Transport"
    CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, Any] = {
        "data_folder_in": str(DATA_DIR / "broker"),
        "data_folder_out": str(DATA_DIR / "broker"),
        "control_folder": str(DATA_DIR / "broker" / "control"),
        "polling_interval": 0.2,
    }
else:
    # A request that wakes a worker must not wait for a broker that is down.
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        "max_retries": 0,
        "socket_connect_timeout": 1,
        "socket_timeout": 5,
    }
# With Redis, a cosine over at least this many ratings is shared out among the workers.
SHARE_OUT_FROM = env.int("BOOKREC_SHARE_OUT_FROM", 500_000) if REDIS_URL else None
CELERY_IMPORTS = ["catalog.jobs.tasks", "recommender.building.sharing"]
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = False
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
# On a shared Redis, our worker must not take another program's tasks.
CELERY_TASK_DEFAULT_QUEUE = "bookrec"
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
# Its threads only wait for the processes that they start. There are enough for a job of each
# kind and a rebuild's eight blocks, so that none waits behind another.
CELERY_WORKER_POOL = "threads"
CELERY_WORKER_CONCURRENCY = len(JOB_HANDLERS) + 8
# What each worker does every so many seconds. All are quick, light, and safe to repeat.
SCHEDULE = {
    "catalog.imports.tasks.discard_uploads": 60,
    "catalog.imports.schedules.timing.start_due": 10,
    "catalog.jobs.tasks.sweep": 2,
    "catalog.lookup.tasks.fetch_covers_if_wanted": 1,
    "catalog.lookup.tasks.look_up_if_lacking": 15,
    "catalog.search.tasks.reindex_if_stale": 10,
    "catalog.readers.tasks.forget_expired": 3600,
    "recommender.tasks.tidy_up": 600,
    "recommender.tasks.rebuild_if_changed": 2,
}

# Pages

_package = Path(__file__).parent
# A wheel holds templates and static files inside the package; a checkout, beside it.
ASSETS = _package if (_package / "templates").is_dir() else _package.parent
_context_processors = [
    "django.contrib.auth.context_processors.auth",
    "django.contrib.messages.context_processors.messages",
]
TEMPLATES = [
    # Readers' pages.
    {
        "BACKEND": "django.template.backends.jinja2.Jinja2",
        "DIRS": [ASSETS / "templates" / "jinja2"],
        "OPTIONS": {
            "environment": "bookrec.web.jinja.environment",
            "extensions": ["jinja2.ext.do", "jinja2.ext.i18n"],
            "undefined": jinja2.StrictUndefined,
            "context_processors": [*_context_processors, "bookrec.web.context.site"],
        },
    },
    # The admin.
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "bookrec.accounts.unsaved",
                "django.contrib.humanize.templatetags.humanize",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                *_context_processors,
            ],
        },
    },
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
# Serving straight from the packages spares every start a collectstatic.
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 600
SECURE_CSP: dict[str, list[str]] = {
    "default-src": [CSP.SELF],
    "img-src": [CSP.SELF, "data:"],
    "object-src": [CSP.NONE],
    "base-uri": [CSP.NONE],
    "form-action": [CSP.SELF],
    "frame-ancestors": [CSP.NONE],
}

# Accounts

AUTH_USER_MODEL = "readers.Reader"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "home"
ACCOUNT_SIGNUP_REDIRECT_URL = "welcome"
ACCOUNT_ADAPTER = "bookrec.accounts.adapter.AccountAdapter"
ACCOUNT_FORMS = {
    "login": "bookrec.accounts.forms.LoginForm",
    "signup": "bookrec.accounts.forms.SignupForm",
}
ACCOUNT_SIGNUP_FIELDS = ["username*", "password1*"]
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_PRESERVE_USERNAME_CASING = False
ACCOUNT_USERNAME_VALIDATORS = "catalog.readers.models.USERNAME_VALIDATORS"
# Unless a reader asks to stay logged in: see bookrec.accounts.logins.
SESSION_EXPIRE_AT_BROWSER_CLOSE = True
SESSION_COOKIE_AGE = 30 * 60
CSRF_FAILURE_VIEW = "bookrec.web.unsaved.csrf_failure"
PASSWORD_RESET_TIMEOUT = 24 * 3600
# A library's visitors share one address, so the tight limit is the one on each username.
ACCOUNT_RATE_LIMITS = {
    "signup": f"{rates.read(env, 'BOOKREC_SIGNUP_RATE', '60/m')}/ip",
    "login": f"{rates.read(env, 'BOOKREC_LOGIN_RATE', '120/m')}/ip",
    "report": f"{rates.read(env, 'BOOKREC_REPORT_RATE', '30/h')}/ip",
    "login_failed": f"{rates.read(env, 'BOOKREC_FAILED_LOGIN_RATE', '30/m')}/ip,5/5m/key",
    "library": "30/h/user",
    "change_password": "5/m/user",
    "reset_password": "30/h/ip,3/h/key",
}

CAN_EMAIL: bool = bool(not DEMO and env.str("EMAIL_URL", ""))
if CAN_EMAIL:
    if not SITE_URL:
        raise ImproperlyConfigured("EMAIL_URL needs BOOKREC_URL too, for the links in emails.")
    MAILERS = {"default": mail.configure(env.str("EMAIL_URL"))}
    DEFAULT_FROM_EMAIL = env.str("BOOKREC_FROM_EMAIL", f"bookrec@{urlsplit(SITE_URL).hostname}")

# API

REST_FRAMEWORK = api_settings.REST_FRAMEWORK
SPECTACULAR_SETTINGS = api_settings.SPECTACULAR_SETTINGS
API_RATE = (
    None
    if env.str("BOOKREC_API_RATE", "").lower() == "off"
    else rates.read(env, "BOOKREC_API_RATE", "1200/m")
)
CORS_ALLOWED_ORIGINS = [
    each.strip().rstrip("/") for each in env.list("BOOKREC_CORS_ORIGINS", default=[])
]
CORS_URLS_REGEX = r"^/api/"
CORS_ALLOW_HEADERS = [
    "authorization",
    "content-type",
    "idempotency-key",
    "if-none-match",
    "made-at",
]
CORS_EXPOSE_HEADERS = ["etag", "retry-after"]
KNOX_TOKEN_MODEL = "readers.Device"
# Its migrations would make a table for its own model all the same.
MIGRATION_MODULES = {"knox": None}
REST_KNOX = {
    "TOKEN_MODEL": KNOX_TOKEN_MODEL,
    "AUTH_HEADER_PREFIX": "Bearer",
    "TOKEN_TTL": timedelta(days=90),
    "AUTO_REFRESH": True,
    "MIN_REFRESH_INTERVAL": 3600,
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {
            "()": "bookrec.runtime.logs.Discreet",
            "fmt": "%(asctime)s %(levelname)s %(name)s: %(message)s",
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        # Any scanner of the internet would fill the log with these.
        "django.security.DisallowedHost": {"level": "CRITICAL"},
    },
}
