from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ratings", "0003_social"),
    ]

    operations = [
        migrations.AlterField(
            model_name="rating",
            name="code",
            field=models.CharField(max_length=120, null=True),
        ),
    ]
