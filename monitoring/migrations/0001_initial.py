import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('scoring', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Incident',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('table', models.CharField(max_length=32)),
                ('dimension', models.CharField(blank=True, help_text='Blank: the whole table', max_length=16)),
                ('value', models.TextField(blank=True)),
                ('starts', models.DateField(help_text='The first bad day')),
                ('until', models.DateField(help_text='The day after the last one known to be bad')),
                ('is_over', models.BooleanField(default=False, help_text='Rows arrive again, from `until` on')),
                ('expected', models.FloatField(default=0, help_text='Active account-days due in the bad days')),
                ('message', models.TextField()),
                ('opened_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('repaired_at', models.DateTimeField(help_text='When the missing rows arrived', null=True)),
                ('dismissal', models.TextField(blank=True, help_text='Why the silence is real, and no fault')),
                ('dismissed_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'ordering': ['-starts', 'id'],
            },
        ),
        migrations.CreateModel(
            name='MatureWeek',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('definition', models.JSONField(help_text="The label's settings when the list was made")),
                ('matured', models.DateField()),
                ('matured_later', models.DateField(help_text='Set once the 90-day labels are fixed', null=True)),
                ('run', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='mature', to='scoring.run')),
                ('snapshot', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='scoring.snapshot')),
            ],
            options={
                'ordering': ['run__week'],
            },
        ),
        migrations.CreateModel(
            name='Outcome',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('value', models.FloatField(help_text='Annual value when it was flagged', null=True)),
                ('left', models.BooleanField()),
                ('left_later', models.BooleanField(help_text='Within 90 days', null=True)),
                ('episode', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='outcome', to='scoring.holdoutassignment')),
            ],
        ),
        migrations.CreateModel(
            name='Reading',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('monitor', models.CharField(max_length=64)),
                ('week', models.DateField(db_index=True)),
                ('slice', models.TextField(blank=True)),
                ('value', models.FloatField(null=True)),
                ('status', models.CharField(choices=[('ok', 'ok'), ('warn', 'warn'), ('hold', 'hold'), ('immature', 'immature'), ('unknown', 'unknown')], max_length=16)),
                ('low', models.FloatField(null=True)),
                ('high', models.FloatField(null=True)),
                ('lower_limit', models.FloatField(null=True)),
                ('upper_limit', models.FloatField(null=True)),
                ('label_age_days', models.IntegerField(null=True)),
                ('message', models.TextField(blank=True)),
                ('detail', models.JSONField(default=dict)),
            ],
            options={
                'ordering': ['week', 'monitor', 'slice'],
                'constraints': [models.UniqueConstraint(fields=('monitor', 'week', 'slice'), name='one_reading_a_week')],
            },
        ),
        migrations.CreateModel(
            name='Alert',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(max_length=64)),
                ('slice', models.TextField(blank=True)),
                ('message', models.TextField()),
                ('response', models.TextField()),
                ('holds', models.BooleanField(default=False)),
                ('week', models.DateField(help_text='The first week in which it was found')),
                ('last_week', models.DateField(help_text='The latest week in which it was found')),
                ('raised_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('acknowledged_at', models.DateTimeField(null=True)),
                ('resolved_at', models.DateTimeField(null=True)),
                ('sent_to', models.JSONField(default=list, help_text='A digest of each address that has it')),
                ('acknowledged_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('resolved_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'ordering': ['-holds', '-week', 'id'],
                'constraints': [models.UniqueConstraint(condition=models.Q(('resolved_at', None)), fields=('kind', 'slice'), name='raised_once')],
            },
        ),
        migrations.CreateModel(
            name='Study',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('uplift', 'Uplift'), ('drivers', 'Drivers')], max_length=16)),
                ('report', models.JSONField()),
                ('made_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('snapshot', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='studies', to='scoring.snapshot')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('snapshot', 'kind'), name='studied_once')],
            },
        ),
    ]
