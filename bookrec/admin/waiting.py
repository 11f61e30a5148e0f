"""The queue of books that readers added."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from bookrec.web.decorators import with_site_lock
from catalog.books.models import MAX_NAME, Author, Book, WaitingBook
from catalog.books.names import parse_name
from catalog.books.writes import save_edited_book
from catalog.jobs.admin import ReadOnlyAdmin
from catalog.workflows.adding import cite
from catalog.workflows.admitting import approve_books, reject_books
from catalog.workflows.moderating import is_waiting, readers_of_copies

MOST_APPROVED = 500


def approve(request: HttpRequest, books: QuerySet[Book]) -> None:
    ids = list(books.values_list("id", flat=True)[: MOST_APPROVED + 1])
    if len(ids) > MOST_APPROVED:
        messages.error(request, f"Approve at most {MOST_APPROVED} books at a time.")
        return
    approve_books(Book.objects.in_order(ids))
    messages.success(request, f"Books taken into the catalog: {len(ids):,}.")


class CorrectionForm(forms.ModelForm[Book]):
    name = forms.CharField(label="Author", max_length=MAX_NAME, required=False)
    code = forms.CharField(label="ISBN", max_length=32, required=False)

    class Meta:
        widgets = dict.fromkeys(["title", "series"], forms.TextInput({"class": "vLargeTextField"}))

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.initial.update(name=self.instance.author_name, code=self.instance.isbn)

    def clean_code(self) -> str:
        code: str = self.cleaned_data["code"]
        try:
            return next(iter(cite("", "", code, None).codes), "")
        except forms.ValidationError as refusal:
            raise forms.ValidationError(refusal.messages) from None


@admin.register(WaitingBook)
class WaitingBookAdmin(ReadOnlyAdmin[Book]):
    form = CorrectionForm
    fields = ["title", "name", "code", "year", "series", "volume"]
    list_display = ["title", "written_by", "readers", "series", "year", "isbn"]
    search_fields = ["title", "added_author", "author__name", "isbn"]
    show_full_result_count = False
    sortable_by = []
    # The staff may not be among those who can see its page.
    view_on_site = False
    actions = ["approve", "reject"]

    def has_change_permission(self, request: HttpRequest, obj: Book | None = None) -> bool:
        return request.user.has_perm("books.change_book")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Book]:
        books = WaitingBook.with_merged.filter(is_waiting())
        books = books.select_related("author").annotate(readers=readers_of_copies())
        return books.order_by("-readers", "id")

    @admin.display(description="Author")
    def written_by(self, book: Book) -> str:
        return book.author_name

    @admin.display(description="Readers")
    def readers(self, book: Any) -> int:
        return int(book.readers)

    @admin.action(description="Approve: take them into the catalog", permissions=["change"])
    def approve(self, request: HttpRequest, books: QuerySet[Book]) -> None:
        approve(request, books)

    @admin.action(description="Reject: leave them with their readers", permissions=["change"])
    def reject(self, request: HttpRequest, books: QuerySet[Book]) -> None:
        ids = list(books.order_by().values_list("id", flat=True))
        reject_books(ids)
        messages.success(request, f"Books rejected: {len(ids):,}.")

    change_view = with_site_lock(admin.ModelAdmin.change_view)

    def save_model(self, request: HttpRequest, obj: Book, form: Any, change: bool) -> None:
        name = parse_name(form.cleaned_data["name"])
        obj.author = Author.objects.filter(key=name.key).first()
        obj.added_author = "" if obj.author else name.display
        obj.isbn = form.cleaned_data["code"]
        save_edited_book(obj)

    def response_change(self, request: HttpRequest, obj: Book) -> HttpResponse:
        if "_approve" not in request.POST:
            return super().response_change(request, obj)
        approve(request, Book.objects.filter(id=obj.id))
        return self.response_post_save_change(request, obj)
