import re
from datetime import timedelta

from django.utils import timezone

from catalog.readers.models import Device, Reader
from tests.bookrec.api.test_auth import LOGIN, SIGNUP, me
from tests.support.data import PASSWORD, account, run_jobs

NEW = "another long passphrase"


def log_in(api, password=PASSWORD, **more):
    return api.post(LOGIN, {"username": "ann", "password": password, **more}).json().get("token")


def test_devices_are_hashed_listed_and_revoked_on_the_site(api, reader_client, reader):
    phone, tablet = log_in(api, device="<b>Phone</b>"), log_in(api, device="Tablet")
    assert phone not in str(list(Device.objects.values()))
    assert "&lt;b&gt;Phone" in reader_client.get("/account/devices/").text
    reader_client.post("/account/devices/", {"device": Device.objects.get(name="Tablet").id})
    assert (me(api, phone).status_code, me(api, tablet).status_code) == (200, 401)


def test_use_puts_off_a_tokens_expiry(api, reader):
    token = log_in(api)
    Device.objects.update(expiry=timezone.now() + timedelta(days=1))
    me(api, token)
    assert Device.objects.get().expiry > timezone.now() + timedelta(days=89)
    Device.objects.update(expiry=timezone.now())
    assert me(api, token).status_code == me(api, "\xff\xfe").status_code == 401


def test_a_repeated_sign_up_gives_a_token_only_for_the_password(api):
    def sign_up(password):
        body = {"username": "ann", "password": password}
        return api.post(SIGNUP, body, headers={"Idempotency-Key": "k"})

    assert [sign_up(each).status_code for each in (PASSWORD, PASSWORD, NEW)] == [201, 201, 401]
    assert Reader.objects.count() == 1


def test_changing_the_password_leaves_only_the_new_token(api, api_as, reader):
    phone, tablet = api_as(reader), api_as(reader)

    def change(old, new):
        return phone.post("/api/v1/me/password/", {"password": old, "new_password": new})

    assert change("wrong", NEW).status_code == 403
    assert list(change(PASSWORD, "1234").json()["errors"]) == ["new_password"]
    assert me(api, change(PASSWORD, NEW).json()["token"]).status_code == 200
    assert {each.get("/api/v1/me/").status_code for each in (phone, tablet)} == {401}
    assert log_in(api, NEW) and not log_in(api)


def test_a_stolen_token_cannot_guess_the_password(api_as, reader):
    phone = api_as(reader)
    tries = [phone.post("/api/v1/me/deletion/", {"password": "x"}).status_code for _ in range(6)]
    assert tries == [403] * 5 + [429]


def test_reset_by_email(api, api_as, reader, settings, mailoutbox):
    assert api.post("/api/v1/auth/reset/", {"login": "ann"}).json()["code"] == "no-email"
    settings.CAN_EMAIL, settings.SITE_URL = True, "https://books.example.org"
    phone = api_as(reader)
    phone.put("/api/v1/me/email/", {"password": PASSWORD, "email": "Ann@example.org"})
    for login in ("ANN@example.org", "nobody"):
        assert api.post("/api/v1/auth/reset/", {"login": login}).status_code == 202
    run_jobs()
    [mail] = mailoutbox
    token = re.search(r"https://books.example.org/accounts/password/reset/(\S+)/", mail.body)[1]
    reset = {"token": token, "password": NEW}
    assert [api.post("/api/v1/auth/reset/confirm/", reset).status_code for _ in "12"] == [204, 404]
    assert phone.get("/api/v1/me/").status_code == 401 and log_in(api, NEW)


def test_an_account_that_the_staff_make(api, operator, reader):
    form = {"password1": NEW, "password2": NEW}
    assert "exists" in operator.post("/admin/readers/reader/add/", form | {"username": "Ann"}).text
    operator.post("/admin/readers/reader/add/", form | {"username": "bea"})
    token = api.post("/api/v1/auth/login/", {"username": "bea", "password": NEW}).json()["token"]
    changes = api.get("/api/v1/me/sync/", headers={"Authorization": f"Bearer {token}"}).json()
    assert [each["kind"] for each in changes["results"]] == ["profile"]


def test_reset_by_a_link_from_the_staff(api, operator, reader):
    guess = {"username": "ann", "password": "forgotten"}
    assert [api.post("/api/v1/auth/login/", guess).status_code for _ in range(6)][-1] == 429
    chosen = {"action": "make_reset_link", "_selected_action": reader.id}
    page = operator.post("/admin/readers/reader/", chosen, follow=True).text
    link = re.search(r"/accounts/password/reset/[^/]+/", page)[0]
    assert operator.post(link, {"password": NEW}).status_code == 302
    assert operator.get(link).status_code == 404 and log_in(api, NEW)


def test_deleting_an_account(api_as, reader_client, reader):
    boss = Reader.objects.create_superuser("boss", PASSWORD)
    for who, status in ((boss, 409), (account("bob"), 204)):
        assert (
            api_as(who).post("/api/v1/me/deletion/", {"password": PASSWORD}).status_code == status
        )
    assert "not your password" in reader_client.post("/account/delete/", {"password": "x"}).text
    reader_client.post("/account/delete/", {"password": PASSWORD})
    assert list(Reader.objects.all()) == [boss]
