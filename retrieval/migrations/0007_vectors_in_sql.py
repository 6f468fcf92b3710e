from importlib import import_module

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("governance", "0019_index_in_the_transaction"),
        ("retrieval", "0006_drop_the_old_index"),
    ]

    operations = [
        migrations.CreateModel(
            name="ChromaCollection",
            fields=[
                ("space_id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("filled_to", models.BigIntegerField(default=0)),
                ("size", models.BigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Posting",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "term",
                        "scope",
                        "claim_id",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("term", models.BigIntegerField()),
                ("scope", models.BigIntegerField()),
                ("claim_id", models.BigIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="TermCount",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "term",
                        "scope",
                        "reach",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("term", models.BigIntegerField()),
                ("scope", models.BigIntegerField()),
                ("reach", models.SmallIntegerField()),
                ("claims", models.IntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="PendingClaim",
            fields=[
                (
                    "claim",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="governance.claim",
                    ),
                ),
                ("space_id", models.BigIntegerField()),
                ("reach", models.SmallIntegerField()),
            ],
            options={
                "indexes": [models.Index(fields=["space_id", "-reach", "claim"], name="pending_order")],
            },
        ),
        migrations.CreateModel(
            name="Vector",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("space_id", models.BigIntegerField()),
                ("key", models.CharField(max_length=32)),
                ("data", models.BinaryField()),
            ],
            options={
                "indexes": [models.Index(fields=["space_id", "id"], name="vector_order")],
                "constraints": [models.UniqueConstraint(fields=("space_id", "key"), name="vector_once")],
            },
        ),
        migrations.CreateModel(
            name="Passage",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("vector_id", models.BigIntegerField(db_index=True)),
                ("shared_vector_id", models.BigIntegerField(null=True)),
                ("reach", models.SmallIntegerField(null=True)),
                ("terms", models.TextField()),
                ("text", models.TextField()),
                (
                    "claim",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="passages",
                        to="governance.claim",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("shared_vector_id__isnull", False)),
                        fields=["shared_vector_id"],
                        name="passage_shared",
                    )
                ],
            },
        ),
        migrations.RunPython(import_module("retrieval.migrations.0002_clustered_postings").drop_row_ids),
    ]
