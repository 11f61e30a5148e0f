from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("readers", "0008_hidden_texts"),
    ]

    operations = [
        migrations.AlterField(
            model_name="reader",
            name="standing",
            field=models.CharField(
                choices=[
                    ("usual", "Usual"),
                    ("discounted", "Discounted"),
                    ("vouched", "Vouched for"),
                    ("founder", "Founder"),
                ],
                db_default="usual",
                default="usual",
                max_length=10,
            ),
        ),
    ]
