"""Rebuilding from a command."""

from catalog.jobs.console import run_and_wait
from recommender.building.schedule import JOB_KIND
from recommender.models import Build


def rebuild_and_describe(**options: bool) -> str:
    job = run_and_wait(JOB_KIND, options)
    lines = []
    for build in Build.objects.filter(id__in=job.result["builds"]).order_by("id"):
        stage = build.get_stage_display()
        lines.append(f"{stage}, in {build.seconds:.1f} s: {build.describe_sizes()}.")
        if build.stage == Build.Stage.PERSONAL and build.kind == Build.Kind.ROUTINE:
            lines.append("The trained ranker was kept.")
        if build.warning:
            lines.append(build.warning)
    return "\n".join(lines) or "Recommendations are up to date."
