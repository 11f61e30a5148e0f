from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("recommender", "0005_published_votes"),
    ]

    operations = [
        migrations.AddField(
            model_name="build",
            name="features",
            field=models.TextField(
                blank=True, help_text="The ranker's features, one on each line."
            ),
        ),
        migrations.AddField(
            model_name="build",
            name="format",
            field=models.PositiveSmallIntegerField(
                default=1, help_text="The layout of its arrays."
            ),
        ),
    ]
