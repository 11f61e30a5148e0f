from urllib.parse import parse_qsl, urlencode, urlsplit


def with_checked_certificate(url: str) -> str:
    """One address that the cache and Celery read alike.

    Unless told, Celery accepts any certificate. It also knows `CERT_REQUIRED`, as the cache does
    not, as a way to write `required`.
    """
    parts = urlsplit(url)
    if parts.scheme != "rediss":
        return url
    options = dict(parse_qsl(parts.query))
    check = options.get("ssl_cert_reqs", "required").lower().removeprefix("cert_")
    return parts._replace(query=urlencode(options | {"ssl_cert_reqs": check})).geturl()
