import pytest
from django.core.mail import mailers

from bookrec.runtime import mail
from catalog.jobs import queue
from catalog.jobs.models import Job
from catalog.readers.writes import set_email
from tests.support.data import account, run_jobs
from tests.support.outages import MailServer

FAULTS = {
    "refuses": MailServer.refuse,
    "hangs": MailServer.hang,
    "421": lambda server: server.replies.update({"greeting": "421 Too busy"}),
    "450": lambda server: server.replies.update({"ann@": "450 Greylisted"}),
    "451": lambda server: server.replies.update({"end of message": "451 Try later"}),
    "452": lambda server: server.replies.update({"bookrec@": "452 No room"}),
}


@pytest.fixture
def server(settings, reader, monkeypatch):
    server = MailServer()
    monkeypatch.setattr(mail, "TIMEOUT_SECONDS", 1)
    settings.MAILERS = {"default": mail.configure(f"smtp://127.0.0.1:{server.port}")}
    settings.CAN_EMAIL, settings.SITE_URL = True, "https://books.example.org"
    settings.DEFAULT_FROM_EMAIL = "bookrec@example.org"
    set_email(reader, "ann@example.org")
    yield server
    server.refuse()


def ask(client, login):
    assert client.post("/accounts/password/reset/", {"login": login}).status_code == 302


def statuses():
    return list(Job.objects.order_by("id").values_list("status", flat=True))


def try_again():
    Job.objects.update(not_before=None)
    run_jobs()


@pytest.mark.parametrize("fault", FAULTS)
def test_an_email_outlasts_an_outage(server, client, fault):
    FAULTS[fault](server)
    ask(client, "ann")
    run_jobs()
    assert (statuses(), server.delivered) == (["queued"], [])
    server.mend()
    try_again()
    [message] = server.delivered
    assert "To: ann@example.org" in message and statuses() == ["done"]


@pytest.mark.parametrize("reply, status", [("450 Later", "queued"), ("550 Unknown", "failed")])
def test_a_failing_email_holds_up_no_other(server, client, reply, status):
    set_email(account("bo"), "bo@example.org")
    server.replies["ann@"] = reply
    ask(client, "ann")
    ask(client, "bo")
    while job := Job.objects.due().order_by("id").first():
        queue.run(job.id)
    assert statuses() == [status, "done"]
    assert len(server.delivered) == 1


def test_accounts_that_share_an_address_get_one_email_each(server, client):
    set_email(account("bo"), "ann@example.org")
    ask(client, "ann@example.org")
    run_jobs()
    queue.run(Job.objects.unfinished().earliest("id").id)
    server.refuse()
    run_jobs()
    server.mend()
    try_again()
    assert len(set(server.delivered)) == len(server.delivered) == 2


@pytest.mark.parametrize(
    "url, expected",
    [
        ("smtp+tls://a%40b:p%2Fw@mail.test:587", ("mail.test", 587, "a@b", "p/w", True, False)),
        ("smtp+ssl://a:123@mail.test", ("mail.test", 465, "a", "123", False, True)),
        ("smtp://mail.test?EMAIL_USE_TLS=True", ("mail.test", 587, None, None, True, False)),
        ("smtp://", ("localhost", 25, None, None, False, False)),
    ],
)
def test_the_address_names_the_server(settings, url, expected):
    settings.MAILERS = {"default": mail.configure(url)}
    names = ("host", "port", "username", "password", "use_tls", "use_ssl")
    assert tuple(getattr(mailers.default, name) for name in names) == expected
