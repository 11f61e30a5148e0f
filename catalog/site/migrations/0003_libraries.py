import django.core.validators
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("site", "0002_offline"),
    ]

    operations = [
        migrations.AddField(
            model_name="site",
            name="credits_goodbooks",
            field=models.BooleanField(default=False, editable=False),
        ),
        migrations.AddField(
            model_name="site",
            name="library_link",
            field=models.CharField(
                blank=True,
                help_text="Shown on each book’s page, as in https://example.org/find?q={title}+{author}. It may also hold {isbn} or {isbn13}, and is then left off books that have none.",
                max_length=500,
                validators=[
                    django.core.validators.RegexValidator(
                        "\\Ahttps?://[^\\s/{}]+/([^\\s{}]|\\{(isbn|isbn13|title|author)\\})*\\Z",
                        "Give a web address. It may hold {isbn}, {isbn13}, {title} and {author}.",
                    )
                ],
                verbose_name="link to your library or shop",
            ),
        ),
        migrations.AddField(
            model_name="site",
            name="library_link_text",
            field=models.CharField(
                default="Find it at our library", max_length=60, verbose_name="that link’s text"
            ),
        ),
    ]
