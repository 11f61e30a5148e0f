from datetime import timedelta

from django.db import models
from django.db.models import Q
from django.db.models.functions import Now

from catalog.core import folders
from catalog.jobs.models import KindOfJob
from catalog.readers.models import Standing
from recommender.engine.personal.digest import signals_digest

FOLDER_KIND = "builds"
TEXT_FOLDER_KIND, TEXT_JOB_KIND = "text-model", "text_model"
# Raise this when an array of a build is added, renamed or given another meaning.
BUILD_FORMAT = 8
# After this long, a size of model that ran out of memory is tried again.
SHORTAGE_LIFE = timedelta(days=30)


class Measure(models.TextChoices):
    COSINE = "cosine"
    ADJUSTED_COSINE = "adjusted-cosine", "Adjusted cosine"
    PEARSON = "pearson"
    SPEARMAN = "spearman"
    MSD = "msd", "Mean squared difference"
    EUCLIDEAN = "euclidean"
    JACCARD = "jaccard"
    DICE = "dice"


class Tuning(models.Model):
    """The operator's choices. There is one row."""

    popular_threshold = models.PositiveIntegerField(
        default=15, help_text="A book needs more scores than this to be among the top rated."
    )

    similarity = models.CharField(
        max_length=20,
        choices=Measure,
        default=Measure.COSINE,
        help_text="For “books like this”. Similarities compared shows what each would give.",
    )

    class Meta:
        verbose_name = verbose_name_plural = "recommendation settings"
        constraints = [models.CheckConstraint(condition=Q(id=1), name="one_tuning")]

    def __str__(self) -> str:
        return "Recommendation settings"

    @classmethod
    def load(cls) -> Tuning:
        return cls.objects.filter(id=1).first() or cls(id=1)


class BuildQuerySet(models.QuerySet["Build"]):
    def compatible(self) -> BuildQuerySet:
        """Those that this code can read. Only the personal stage depends on the signals."""
        has_signals = Q(stage=Build.Stage.SIMILAR) | Q(signals=signals_digest())
        return self.filter(has_signals, format=BUILD_FORMAT)

    def published(self, stage: Build.Stage) -> BuildQuerySet:
        """Newest first."""
        return self.filter(stage=stage, status=Build.Status.PUBLISHED).order_by("-id")

    def lately_out_of_memory(self) -> BuildQuerySet:
        return self.filter(
            stage=Build.Stage.PERSONAL, is_out_of_memory=True, started_at__gt=Now() - SHORTAGE_LIFE
        )


class Build(models.Model):
    """One stage of a rebuild: a folder of arrays, or the reason why there is none."""

    class Stage(models.TextChoices):
        SIMILAR = "similar", "Similar and popular books"
        PERSONAL = "personal", "Personal recommendations"

    class Status(models.TextChoices):
        RUNNING = "running"
        PUBLISHED = "published"
        FAILED = "failed"

    class Kind(models.TextChoices):
        TRAINING = "training"
        ROUTINE = "routine"

    kind = models.CharField(max_length=10, choices=Kind, default=Kind.TRAINING)
    stage = models.CharField(max_length=10, choices=Stage)
    status = models.CharField(max_length=10, choices=Status, default=Status.RUNNING)
    revision = models.BigIntegerField(help_text="The catalog's revision when it was read.")
    rests_on = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    folder = models.CharField(max_length=32, blank=True)
    format = models.PositiveSmallIntegerField(default=1, help_text="The layout of its arrays.")
    signals = models.TextField(blank=True, help_text="A digest of the signals' code.")
    # The training that its ranker comes from: when, at what revision, and on how much data.
    trained_at = models.DateTimeField(null=True)
    trained_revision = models.BigIntegerField(null=True)
    trained_on = models.JSONField(default=dict)
    model_size = models.PositiveSmallIntegerField(default=0, help_text="0 is the largest.")
    machine_mb = models.PositiveIntegerField(default=0, help_text="The memory that there was.")
    is_out_of_memory = models.BooleanField(default=False)
    warning = models.TextField(blank=True)
    started_at = models.DateTimeField(auto_now_add=True)
    seconds = models.FloatField(null=True)
    sizes = models.JSONField(default=dict)
    error = models.TextField(blank=True)

    objects = BuildQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Build {self.pk}"

    @property
    def is_stored(self) -> bool:
        return folders.is_stored(FOLDER_KIND, self.folder)

    def describe_sizes(self) -> str:
        return ", ".join(f"{size:,} {name}" for name, size in sorted(self.sizes.items()))


class PublishedVotes(models.Model):
    """The hidden votes as others last saw them counted. There is one row.

    Unlike a build it cannot be made again from the catalog, so backups hold it.
    """

    # Compressed NumPy records: as rows, they would double the size of the database.
    records = models.BinaryField()

    class Meta:
        verbose_name_plural = "published votes"
        constraints = [models.CheckConstraint(condition=Q(id=1), name="one_published_votes")]

    def __str__(self) -> str:
        return "Published votes"


class TextModel(models.Model):
    """The installed text model. There is one row, or none."""

    name = models.TextField(help_text="On the hub, or the folder that it came from.")
    digest = models.CharField(max_length=64, help_text="Of its files.")
    is_multilingual = models.BooleanField(default=False)
    installed_at = models.DateTimeField(auto_now=True)
    folder = models.CharField(max_length=32)
    vectors_folder = models.CharField(max_length=32, blank=True)
    book_count = models.PositiveIntegerField(default=0, help_text="Those that have a vector.")

    class Meta:
        verbose_name_plural = "text model"
        constraints = [models.CheckConstraint(condition=Q(id=1), name="one_text_model")]

    def __str__(self) -> str:
        return self.name

    @property
    def is_stored(self) -> bool:
        return folders.is_stored(TEXT_FOLDER_KIND, self.folder)


class Burst(models.Model):
    """Accounts that joined on one day, and whose ratings are held back for want of standing."""

    day = models.DateField("joined on")
    reader_ids = models.JSONField(default=list)
    books = models.JSONField(default=list)
    # What the staff have made of those accounts.
    standing = models.CharField(max_length=10, choices=Standing, default=Standing.USUAL)

    class Meta:
        verbose_name = verbose_name_plural = "held ratings"

    def __str__(self) -> str:
        return f"Accounts that joined on {self.day}"


class Evaluation(KindOfJob):
    """Measures the recommendations on the site's own ratings."""

    KIND = "evaluate"

    class Meta:
        proxy = True
        verbose_name_plural = "quality of the lists"


class Comparison(KindOfJob):
    """Compares the predictors of ratings."""

    KIND = "comparison"

    class Meta:
        proxy = True
        verbose_name_plural = "predictors compared"


class Survey(KindOfJob):
    """Describes the ratings themselves."""

    KIND = "survey"

    class Meta:
        proxy = True
        verbose_name_plural = "your data"


class Trial(KindOfJob):
    """Finds some books' neighbours by every similarity."""

    KIND = "trial"

    class Meta:
        proxy = True
        verbose_name_plural = "similarities compared"
