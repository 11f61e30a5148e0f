from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("books", "0004_removed_books")]

    operations = [
        migrations.RenameModel("Holding", "MergedItem"),
        migrations.AlterField(
            "mergeditem",
            "merge",
            models.ForeignKey(on_delete=models.CASCADE, related_name="items", to="books.merge"),
        ),
    ]
