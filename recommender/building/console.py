"""Rebuilding from a command."""

from django.core.management import CommandError

from catalog.jobs.console import STOPPED, run_and_wait
from recommender.building.schedule import JOB_KIND
from recommender.models import TEXT_JOB_KIND, Build, TextModel


def rebuild_and_describe(**options: bool) -> str:
    lines = []
    if TextModel.objects.exists():
        try:
            run_and_wait(TEXT_JOB_KIND, {})
        except CommandError as error:
            if error.returncode == STOPPED:
                raise
            lines.append(str(error))
    job = run_and_wait(JOB_KIND, options)
    for build in Build.objects.filter(id__in=job.result["builds"]).order_by("id"):
        stage = build.get_stage_display()
        lines.append(f"{stage}, in {build.seconds:.1f} s: {build.describe_sizes()}.")
        if build.stage == Build.Stage.PERSONAL and build.kind == Build.Kind.ROUTINE:
            lines.append("The trained ranker was kept.")
        if build.warning:
            lines.append(build.warning)
    return "\n".join(lines) or "Recommendations are up to date."
