"""The text model: installing it, and keeping a vector of each book's words."""

import os

# Both libraries report to their makers unless these are set before they are imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
# Plain HTTPS needs no cache in a home folder, which a service may not have.
os.environ["HF_HUB_DISABLE_XET"] = "1"
# Slow mirrors ask for a huge timeout, but the hub's client crashes on one of over 24 days.
if timeout := os.environ.get("HF_HUB_ETAG_TIMEOUT"):
    os.environ["HF_HUB_ETAG_TIMEOUT"] = str(min(int(timeout), 3600))
