import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('accounts', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Dataset',
            fields=[
                ('version', models.CharField(max_length=16, primary_key=True, serialize=False)),
                ('as_of', models.DateField()),
                ('import_ids', models.JSONField()),
                ('settings', models.JSONField()),
                ('summary', models.JSONField()),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name='Run',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('week', models.DateField(unique=True)),
                ('status', models.CharField(choices=[('running', 'Running'), ('failed', 'Failed'), ('held', 'Held'), ('released', 'Released')], default='running', max_length=16)),
                ('attempts', models.PositiveIntegerField(default=0)),
                ('host', models.CharField(blank=True, max_length=255)),
                ('pid', models.PositiveIntegerField(null=True)),
                ('step', models.CharField(blank=True, max_length=255)),
                ('error', models.TextField(blank=True)),
                ('started_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('heartbeat_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('finished_at', models.DateTimeField(null=True)),
                ('policy', models.JSONField(default=dict)),
                ('notes', models.JSONField(default=list, help_text='Sentences that any caller may read')),
            ],
            options={
                'ordering': ['week'],
            },
        ),
        migrations.CreateModel(
            name='ModelVersion',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('version', models.CharField(max_length=16, unique=True)),
                ('algorithm', models.CharField(max_length=32)),
                ('status', models.CharField(choices=[('champion', 'Champion'), ('challenger', 'Challenger'), ('baseline', 'Baseline'), ('retired', 'Retired')], max_length=16)),
                ('chosen', models.BooleanField(help_text='Whether it won among the models trained with it')),
                ('sees_until', models.DateField(help_text='Its labels rest on nothing dated from this day on')),
                ('report', models.JSONField()),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('dataset', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='model_versions', to='scoring.dataset')),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='Prediction',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('risk', models.FloatField(help_text='Blank when the rule ranks without a model', null=True)),
                ('value', models.FloatField(help_text='Annual value', null=True)),
                ('rank', models.PositiveIntegerField(help_text='Among all scored accounts; never show a caller')),
                ('exclusion', models.CharField(blank=True, choices=[('do_not_call', 'It is marked do-not-call'), ('snoozed', 'It is snoozed'), ('in_episode', 'It was flagged in an earlier week, and that episode is open'), ('relative_in_episode', 'A parent or sister account is in an episode'), ('set_aside', 'It is called whatever its score, outside the measurement'), ('left', 'It has already left or given notice'), ('below_cut', 'Other accounts ranked higher')], max_length=24)),
                ('renews_on', models.DateField(null=True)),
                ('call_by', models.DateField(help_text='Set for flagged accounts', null=True)),
                ('reasons', models.JSONField(default=list, help_text='For flagged accounts: up to three of {feature, group, text}')),
                ('account', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='predictions', to='accounts.account')),
                ('run', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='predictions', to='scoring.run')),
            ],
        ),
        migrations.CreateModel(
            name='ListEntry',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('rank', models.PositiveIntegerField(help_text='Has no gaps, which would betray the holdout')),
                ('risk', models.FloatField(null=True)),
                ('value', models.FloatField(null=True)),
                ('renews_on', models.DateField(null=True)),
                ('call_by', models.DateField()),
                ('reasons', models.JSONField(default=list)),
                ('account', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='entries', to='accounts.account')),
                ('run', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='entries', to='scoring.run')),
            ],
            options={
                'ordering': ['run', 'rank'],
            },
        ),
        migrations.CreateModel(
            name='HoldoutAssignment',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('arm', models.CharField(choices=[('call', 'Call'), ('holdout', 'Holdout')], max_length=8)),
                ('probability', models.FloatField(help_text='The chance it had of drawing this arm')),
                ('ends', models.DateField(db_index=True)),
                ('account', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='assignments', to='accounts.account')),
                ('run', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='assignments', to='scoring.run')),
            ],
        ),
        migrations.CreateModel(
            name='Snapshot',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('sha256', models.CharField(max_length=64)),
                ('import_ids', models.JSONField()),
                ('population', models.PositiveIntegerField()),
                ('usual_risk', models.FloatField(help_text="The population's mean risk", null=True)),
                ('currency', models.CharField(blank=True, max_length=3)),
                ('model', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='snapshots', to='scoring.modelversion')),
                ('run', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='snapshot', to='scoring.run')),
            ],
        ),
        migrations.AddConstraint(
            model_name='modelversion',
            constraint=models.UniqueConstraint(models.F('status'), condition=models.Q(('status', 'champion')), name='one_champion'),
        ),
        migrations.AddIndex(
            model_name='prediction',
            index=models.Index(fields=['account', 'run'], name='scoring_pre_account_ce2414_idx'),
        ),
        migrations.AddConstraint(
            model_name='prediction',
            constraint=models.UniqueConstraint(fields=('run', 'account'), name='one_score_a_week'),
        ),
        migrations.AddConstraint(
            model_name='listentry',
            constraint=models.UniqueConstraint(fields=('run', 'account'), name='listed_once'),
        ),
        migrations.AddConstraint(
            model_name='holdoutassignment',
            constraint=models.UniqueConstraint(fields=('run', 'account'), name='one_draw_a_week'),
        ),
    ]
