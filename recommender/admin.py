from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils.html import format_html_join
from django.utils.text import capfirst
from django.views.decorators.http import require_POST

from catalog.books.models import Book
from catalog.jobs import queue
from catalog.jobs.admin import ReadOnlyAdmin
from catalog.jobs.models import Job
from catalog.ratings.standing import with_ordinary_history
from catalog.readers.models import Reader, Standing
from catalog.readers.writes import set_standing
from catalog.search.books import search_books
from catalog.site.admin import SingleRowAdmin
from recommender.building.schedule import JOB_KIND, retune
from recommender.evaluation.splits import FEWEST_BOOKS
from recommender.models import Build, Burst, Comparison, Evaluation, Measure, Survey, Trial, Tuning
from recommender.studies.advice import what_would_help
from recommender.studies.quality import explain

BURST_BOOKS = 5


@admin.register(Build)
class BuildAdmin(ReadOnlyAdmin[Build]):
    list_display = ["started_at", "kind", "stage", "status", "time_taken", "size", "problem"]
    list_display_links = None
    ordering = ["-id"]

    @admin.display()
    def time_taken(self, build: Build) -> str:
        return "" if build.seconds is None else f"{build.seconds:.1f} s"

    @admin.display()
    def size(self, build: Build) -> str:
        return build.describe_sizes()

    @admin.display()
    def problem(self, build: Build) -> str:
        return build.error or build.warning

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(require_POST(self.rebuild_view))
        return [path("rebuild/", view, name="rebuild"), *super().get_urls()]

    def rebuild_view(self, request: HttpRequest) -> HttpResponse:
        if not request.user.has_perm("recommender.add_build"):
            raise PermissionDenied
        queue.enqueue_once(JOB_KIND)
        self.message_user(request, "A rebuild is queued. The current build serves until it ends.")
        return redirect("admin:recommender_build_changelist")


@admin.register(Tuning)
class TuningAdmin(SingleRowAdmin[Tuning]):
    def save_model(self, request: HttpRequest, obj: Tuning, form: Any, change: bool) -> None:
        if form.has_changed():
            retune(obj)


@admin.register(Burst)
class BurstAdmin(ReadOnlyAdmin[Burst]):
    list_display = ["day", "accounts", "ratings", "state"]
    list_display_links = None
    fields = ["day"]
    ordering = ["-day", "-id"]
    actions = ["vouch", "vouch_for_regulars", "discount", "restore"]

    @admin.display()
    def accounts(self, burst: Burst) -> str:
        regulars = with_ordinary_history(Reader.objects.filter(id__in=burst.reader_ids))
        return f"{len(burst.reader_ids):,} ({regulars.count():,} with an ordinary history)"

    @admin.display(description="The books that most of them have")
    def ratings(self, burst: Burst) -> str:
        books = Book.objects.heirs([each["book"] for each in burst.books[:BURST_BOOKS]])
        rows = (
            (
                books[each["book"]],
                each["votes"],
                pluralize(each["votes"]),
                f"{each['mean'] / 2:.1f}" if each["mean"] else "no",
            )
            for each in burst.books
            if each["book"] in books
        )
        return format_html_join("", "<div>{}: {} reader{}, {} stars</div>", rows)

    @admin.display()
    def state(self, burst: Burst) -> str:
        is_open = burst.standing == Standing.USUAL
        return (
            "These ratings are kept out of the lists" if is_open else burst.get_standing_display()
        )

    def has_decide_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("recommender.change_burst")

    @admin.action(description="Discount: none of their ratings count", permissions=["decide"])
    def discount(self, request: HttpRequest, bursts: QuerySet[Burst]) -> None:
        self._decide(request, bursts, Standing.DISCOUNTED)

    @admin.action(description="Restore: as before any decision", permissions=["decide"])
    def restore(self, request: HttpRequest, bursts: QuerySet[Burst]) -> None:
        self._decide(request, bursts, Standing.USUAL)

    @admin.action(description="Vouch: all of their ratings count", permissions=["decide"])
    def vouch(self, request: HttpRequest, bursts: QuerySet[Burst]) -> None:
        self._decide(request, bursts, Standing.VOUCHED)

    @admin.action(description="Vouch for those with an ordinary history", permissions=["decide"])
    def vouch_for_regulars(self, request: HttpRequest, bursts: QuerySet[Burst]) -> None:
        count = 0
        for burst in bursts:
            waiting = Reader.objects.filter(id__in=burst.reader_ids, standing=Standing.USUAL)
            count += set_standing(with_ordinary_history(waiting), Standing.VOUCHED)
        self.message_user(request, f"Accounts vouched for: {count:,}.")

    def _decide(self, request: HttpRequest, bursts: QuerySet[Burst], standing: Standing) -> None:
        # Imported here, to keep pandas out of the web processes.
        from recommender.building.bursts import decide

        count = sum(decide(burst, standing) for burst in bursts)
        self.message_user(request, f"Accounts changed: {count:,}. A rebuild follows.")


class StudyAdmin(ReadOnlyAdmin[Any]):
    """The latest job of a kind, and a button that starts another."""

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        name = self.opts.model_name
        may_start = request.user.has_perm(f"recommender.add_{name}")
        if request.method == "POST":
            if not may_start:
                raise PermissionDenied
            self.start(request)
            return redirect(request.get_full_path())
        job = self.model.objects.last()
        context = self.admin_site.each_context(request) | self.describe(request, job)
        context |= {"title": capfirst(self.opts.verbose_name_plural), "may_start": may_start}
        return TemplateResponse(request, f"admin/recommender/{name}.html", context)

    def start(self, request: HttpRequest) -> None:
        queue.enqueue_once(self.model.KIND)

    def describe(self, request: HttpRequest, job: Job | None) -> dict[str, Any]:
        return {"job": job, "report": job and job.result}


admin.site.register([Comparison, Survey], StudyAdmin)


@admin.register(Evaluation)
class EvaluationAdmin(StudyAdmin):
    def describe(self, request: HttpRequest, job: Job | None) -> dict[str, Any]:
        has_figures = job and job.result.get("rows")
        return {
            "job": job,
            "quality": explain(job.result) if job and has_figures else None,
            "fewest_books": FEWEST_BOOKS,
            # Not called, since the page reloads itself without it while a job runs.
            "advice": what_would_help,
        }


@admin.register(Trial)
class TrialAdmin(StudyAdmin):
    def start(self, request: HttpRequest) -> None:
        if (measure := request.POST.get("switch")) in Measure.values:
            if not request.user.has_perm("recommender.change_tuning"):
                raise PermissionDenied
            tuning = Tuning.load()
            tuning.similarity = str(measure)
            retune(tuning)
            self.message_user(request, "Switched. The lists change with the rebuild that follows.")
        elif not (find := request.POST.get("find", "").strip()):
            super().start(request)
        elif books := search_books(request.user, find, 1):
            queue.enqueue(Trial.KIND, {"books": books})
        else:
            self.message_user(request, "No book matches that.", "error")

    def describe(self, request: HttpRequest, job: Job | None) -> dict[str, Any]:
        current, asked = Measure(Tuning.load().similarity), request.GET.get("measure")
        others = [each for each in Measure if each != current]
        other = next((each for each in others if each == asked), others[0])
        result, pairs = job.result if job else {}, []
        for at, book_id in enumerate(result.get("books", ())):
            lists = [Book.objects.in_order(result["lists"][each][at]) for each in (current, other)]
            pairs += [(book, lists) for book in Book.objects.in_order([book_id])]
        return {"job": job, "current": current, "other": other, "others": others, "pairs": pairs}
