import pytest

from catalog.readers.models import Reader
from tests.support.data import PASSWORD, import_files, ratings_file

SIGNUP, LOGIN = "/api/v1/auth/signup/", "/api/v1/auth/login/"


def me(api, token):
    return api.get("/api/v1/me/", headers={"Authorization": f"Bearer {token}"})


def test_sign_up_log_in_and_out(api):
    created = api.post(SIGNUP, {"username": "Ann", "password": PASSWORD})
    assert created.status_code == 201
    assert me(api, created.json()["token"]).json()["visibility"] == "followers"
    token = api.post(LOGIN, {"username": "ANN", "password": PASSWORD}).json()["token"]
    api.post("/api/v1/auth/logout/", headers={"Authorization": f"Bearer {token}"})
    assert me(api, token).status_code == 401
    assert me(api, created.json()["token"]).status_code == 200


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"username": "ANN"}, "username"),
        ({"username": "a/b"}, "username"),
        ({"username": ".."}, "username"),
        ({"username": "quiet-heron-7"}, "username"),
        ({"password": "password"}, "password"),
        ({"visibility": "secret"}, "visibility"),
    ],
)
def test_a_refused_sign_up_names_the_field(api, reader, change, field):
    response = api.post(SIGNUP, {"username": "bob", "password": PASSWORD} | change)
    assert (response.status_code, response["Content-Type"]) == (400, "application/problem+json")
    assert list(response.json()["errors"]) == [field]


def test_imported_and_switched_off_readers_cannot_log_in(api, reader):
    import_files(ratings_file((1, 0, 8)))
    Reader.objects.filter(id=reader.id).update(is_active=False)
    for username in Reader.objects.values_list("username", flat=True):
        for password in ("!", PASSWORD):
            assert api.post(LOGIN, {"username": username, "password": password}).status_code == 401


def test_the_site_and_the_api_share_one_limit_on_guesses(api, client, reader):
    for _ in range(3):
        client.post("/accounts/login/", {"login": "ann", "password": "guess"})
    guess = {"username": "ann", "password": "guess"}
    assert [api.post(LOGIN, guess).status_code for _ in range(3)] == [401, 401, 429]
    assert api.post(LOGIN, guess | {"password": PASSWORD})["Retry-After"] == "300"
    refused = client.post("/accounts/login/", {"login": "ann", "password": PASSWORD})
    assert "Too many failed login attempts" in refused.text


def test_changing_the_password_revokes_tokens(reader_client, api_as, reader):
    device = api_as(reader)
    change = {"oldpassword": PASSWORD, "password1": PASSWORD * 2, "password2": PASSWORD * 2}
    assert reader_client.post("/accounts/password/change/", change).status_code == 302
    assert device.get("/api/v1/me/").status_code == 401
    assert reader_client.get("/account/").status_code == 200
