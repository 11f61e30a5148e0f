import csv
import io

from django.contrib.auth.models import Permission
from django.core.files.uploadedfile import SimpleUploadedFile

from catalog.jobs import queue
from catalog.jobs.models import Job
from catalog.readers.models import Reader
from catalog.site.models import Site
from tests.support.data import books_file, import_files, ratings_file

ADD = "/admin/imports/import/add/"


def upload(client, *contents, **options):
    files = [SimpleUploadedFile(f"<b>{at}.csv", text.encode()) for at, text in enumerate(contents)]
    draft = client.post(ADD, {"tables": files})
    return client.post(draft.url, options) if draft.status_code == 302 else draft


def test_an_upload_waits_for_a_worker_and_ends_in_a_report(operator):
    files = ratings_file((1, 0, 8), (2, 0, 11)), books_file(("Emma", "Jane Austen"))
    report = upload(operator, *files, show_covers="on").url
    waiting = operator.get(report).text
    assert "Waiting for a worker" in waiting and "No worker is running" in waiting

    queue.run(Job.objects.get().id)
    done = operator.get(report).text
    assert "The rating is outside 0 to 10" in done and "<b>0" not in done
    rejected = operator.get(report.replace("change/", "rejected.csv"))
    assert b"0.csv,3,the rating is outside 0 to 10" in rejected.getvalue()
    assert Reader.objects.get(external_id="1").visibility == "private"
    assert Site.load().show_publisher_covers


def test_a_wrong_file_and_no_file_are_explained(operator):
    assert "This field is required" in operator.post(ADD).text
    assert "Book-Rating" in upload(operator, "<html></html>").context["form"].errors["tables"][0]


def test_the_operator_maps_columns_and_states_the_scale_before_anything_is_queued(operator):
    theirs = SimpleUploadedFile("club.csv", b"Wer,Buch,Note\nann,0486424499,4")
    preview = operator.post(ADD, {"tables": theirs}).url
    page = operator.get(preview).text
    assert "not recognised" in page and "<td>0486424499</td>" in page
    choices = {"column-0-0": "reader", "column-0-1": "code", "column-0-2": "score"}
    assert "State the rating scale." in operator.post(preview, choices).text
    assert not Job.objects.unfinished()
    operator.post(preview, choices | {"scale": 5})
    queue.run(Job.objects.get().id)
    assert Reader.objects.get(external_id="ann").ratings.get().score == 8


def test_staff_need_the_permission_to_import_or_see_reports(operator, reader):
    report = upload(operator, ratings_file((2, 0, 11))).url
    queue.run(Job.objects.get().id)
    Reader.objects.filter(id=reader.id).update(is_staff=True)
    operator.force_login(reader)
    for address in (ADD, report, report.replace("change/", "rejected.csv")):
        assert operator.get(address).status_code == 403
    assert operator.post("/admin/recommender/build/rebuild/").status_code == 403


LOANS = """User-ID,Name,ISBN,Rating,Remark
1,Ada Secret,0486424499,8,
2,Bea Secret,0486424499,11,secret fine
3,"Cy
Secret",0486424499,12,
4,Secret, Di,0486424499,8,a secret
5,"Ed Secret,0486424499,8,
Flo Secret,0486424499,x,
"""


def test_rejected_rows_hold_only_the_columns_that_were_imported(operator):
    import_files(LOANS, options=["--column", "Name=", "--scale", "10"])
    address = f"/admin/imports/import/{Job.objects.get(kind='import').id}/rejected.csv"
    text = operator.get(address).getvalue().decode("utf-8-sig")
    assert "secret" not in text.lower()
    rows = {row["Line"]: row["Row"] for row in csv.DictReader(io.StringIO(text))}
    assert rows == {"3": "2,,0486424499,11,", "4": "3,,0486424499,12,", "6": "", "7": "", "8": ""}


def test_the_rejected_rows_can_be_deleted(operator, site):
    report = upload(operator, ratings_file((2, 0, 11))).url
    queue.run(Job.objects.get().id)
    # A job that is run twice leaves two files.
    Job.objects.update(status="queued", finished_at=None)
    queue.run(Job.objects.filter(kind="import").get().id)
    address = report.replace("change/", "delete-files/")
    assert address in operator.get(report).text
    assert operator.get(address).status_code == 405
    page = operator.post(address, follow=True).text
    assert "The rating is outside 0 to 10" in page and "rejected.csv" not in page
    assert not list(site.glob("files/reports/*")) and not list(site.glob("files/uploads/*"))


def draft(client):
    file = SimpleUploadedFile("loans.csv", ratings_file((1, 0, 8)).encode())
    preview = client.post(ADD, {"tables": file}).url
    return preview, preview.replace("change/", "delete-files/")


def test_a_draft_can_be_deleted_and_is_then_never_imported(operator, site):
    preview, address = draft(operator)
    assert address in operator.get(preview).text
    operator.post(address)
    operator.post(preview)
    assert not list(site.glob("files/uploads/*")) and not Job.objects.unfinished()


def test_the_files_of_a_confirmed_import_stay_until_it_ends(operator):
    preview, address = draft(operator)
    operator.post(preview)
    assert "has not ended" in operator.post(address, follow=True).text
    queue.run(Job.objects.get().id)
    assert Reader.objects.get(external_id="1").ratings.count() == 1


def test_staff_who_only_view_imports_delete_nothing(operator, reader, site):
    _, address = draft(operator)
    Reader.objects.filter(id=reader.id).update(is_staff=True)
    reader.user_permissions.add(Permission.objects.get(codename="view_import"))
    operator.force_login(reader)
    assert operator.post(address).status_code == 403 and list(site.glob("files/uploads/*"))
