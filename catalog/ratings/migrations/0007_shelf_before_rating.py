from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("books", "0003_libraries"),
        ("ratings", "0006_paging"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="rating",
            name="shelf_before_rating",
            field=models.CharField(max_length=14, null=True),
        ),
        migrations.AddIndex(
            model_name="rating",
            index=models.Index(
                condition=models.Q(("is_review_hidden", True)),
                fields=["reader"],
                name="hidden_reviews",
            ),
        ),
    ]
