"""Who may change which account, and what ends when an account's password or state changes."""

import pytest
from django.contrib.auth.models import Group, Permission
from django.core.management import CommandError, call_command
from django.test import Client

from catalog.readers.models import Invitation, Reader, Standing
from tests.support.data import PASSWORD, account

READERS, NEW = "/admin/readers/reader/", "quite another phrase"
SET_PASSWORD = {"usable_password": "true", "password1": NEW, "password2": NEW}
EVERY_RIGHT = {"is_active": "on", "is_staff": "on", "is_superuser": "on"}


def delete_in_bulk(client, *readers):
    chosen = {"action": "delete_selected", "_selected_action": [each.id for each in readers]}
    return client.post(READERS, chosen | {"post": "yes"}, follow=True)


def rights():
    return list(Reader.objects.order_by("id").values_list(*EVERY_RIGHT, "password", "groups"))


@pytest.fixture
def boss(operator):
    return Reader.objects.get(username="operator")


@pytest.fixture
def clerk(site):
    """A browser of staff who may edit readers and groups."""
    staff, desk = account("clerk"), Group.objects.create(name="Desk")
    desk.permissions.set(Permission.objects.filter(content_type__model__in=["reader", "group"]))
    Reader.objects.filter(id=staff.id).update(is_staff=True)
    staff.groups.add(desk)
    client = Client()
    client.force_login(staff)
    return client


def test_changepassword_logs_every_device_out(reader, reader_client, api_as, monkeypatch):
    phone, typed = api_as(reader), iter(["short", "short", NEW, "mistyped", NEW, NEW])
    monkeypatch.setattr("getpass.getpass", lambda prompt: next(typed))
    call_command("changepassword", "ann")
    assert phone.get("/api/v1/me/").status_code == 401
    assert reader_client.get("/my-books/").status_code == 302
    assert Reader.objects.get().check_password(NEW)
    with pytest.raises(CommandError, match="nobody"):
        call_command("changepassword", "nobody")


def test_switching_an_account_on_again_revives_no_login(operator, reader, api_as):
    phone, laptop = api_as(reader), Client()
    laptop.force_login(reader)
    for form in ({}, {"is_active": "on"}):
        assert operator.post(f"{READERS}{reader.id}/change/", form).url == READERS
    assert phone.get("/api/v1/me/").status_code == 401
    assert laptop.get("/my-books/").status_code == 302


def test_staff_hand_out_no_rights(clerk, reader):
    powerful, before = Group.objects.create(name="Everything"), rights()
    for each in Reader.objects.all():
        clerk.post(f"{READERS}{each.id}/change/", EVERY_RIGHT | {"groups": powerful.id})
    assert rights() == before

    desk, wanted = Group.objects.get(name="Desk"), Permission.objects.get(codename="change_site")
    form = {"name": "Desk", "permissions": wanted.id}
    assert clerk.post(f"/admin/auth/group/{desk.id}/change/", form).status_code == 403


def test_staff_cannot_take_or_remove_an_account_that_has_rights(clerk, boss):
    colleague = account("colleague")
    Reader.objects.filter(id=colleague.id).update(is_staff=True)
    other, before = Reader.objects.create_superuser("other", PASSWORD), rights()
    for each in (other, colleague):
        for page, form in [("password", SET_PASSWORD), ("change", {}), ("delete", {"post": "yes"})]:
            assert clerk.post(f"{READERS}{each.id}/{page}/", form).status_code == 403
        delete_in_bulk(clerk, each)
    assert rights() == before


def test_staff_still_look_after_readers(clerk, reader):
    clerk.post(f"{READERS}{reader.id}/password/", SET_PASSWORD)
    clerk.post(f"{READERS}{reader.id}/change/", {})
    reader.refresh_from_db()
    assert reader.check_password(NEW) and not reader.is_active
    delete_in_bulk(clerk, reader)
    assert not Reader.objects.filter(id=reader.id).exists()


@pytest.mark.parametrize("flaw", [{"is_active": False}, {"is_staff": False}, {"password": "!x"}])
def test_the_only_administrator_cannot_lock_themselves_out(operator, boss, flaw):
    other = Reader.objects.create_superuser("other", PASSWORD)
    Reader.objects.filter(id=other.id).update(**flaw)
    attempts = [("change", EVERY_RIGHT | {name: ""}) for name in EVERY_RIGHT]
    attempts += [("password", {"usable_password": "false", "unset-password": "1"})]
    before = rights()
    for page, form in [*attempts, ("delete", {"post": "yes"})]:
        answer = operator.post(f"{READERS}{boss.id}/{page}/", form, follow=True)
        assert rights() == before
        assert "only administrator" in answer.text and "successfully" not in answer.text
    assert "only administrator" in delete_in_bulk(operator, boss).text and rights() == before


def test_one_of_two_administrators_may_go_but_not_both(operator, boss):
    other = Reader.objects.create_superuser("other", PASSWORD)
    assert "only administrator" in delete_in_bulk(operator, boss, other).text
    operator.post(f"{READERS}{boss.id}/change/", {"is_active": "on"})
    assert list(Reader.objects.administrators()) == [other]


def test_staff_make_invited_accounts_and_vouch_for_others(operator, reader):
    operator.post(f"{READERS}add/", SET_PASSWORD | {"username": "bea"})
    operator.post(READERS, {"action": "vouch", "_selected_action": reader.id})
    assert Reader.objects.get(username="bea").is_invited
    assert Reader.objects.get(id=reader.id).standing == Standing.VOUCHED


def test_an_invitation_counts_on_an_open_site(api, client):
    invitation = Invitation.objects.create(uses_left=2)
    assert 'name="invitation"' not in client.get("/accounts/signup/").text
    assert f'value="{invitation.code}"' in client.get(invitation.get_absolute_url()).text
    form = {"password1": PASSWORD, "password": PASSWORD, "invitation": invitation.code}
    client.post("/accounts/signup/", form | {"username": "ann"})
    for name in ("bea", "late"):
        assert api.post("/api/v1/auth/signup/", form | {"username": name}).status_code == 201
    invited = dict(Reader.objects.values_list("username", "is_invited"))
    assert invited == {"ann": True, "bea": True, "late": False}


def test_an_administrator_who_cannot_log_in_does_not_let_the_last_one_leave(operator):
    Reader.objects.create_superuser("retired", None)
    assert "only administrator" in operator.post("/account/delete/", {"password": PASSWORD}).text
    assert Reader.objects.filter(username="operator").exists()
