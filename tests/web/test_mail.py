from smtplib import SMTPServerDisconnected
from unittest.mock import patch

import pytest

from scoring.services.mail import send_monday_mail
from tests.team import release_list


@pytest.fixture
def configured(settings):
    settings.MAIL_CONFIGURED = True


def test_each_caller_gets_their_list_once(configured, run, mailoutbox):
    assert [send_monday_mail(run), send_monday_mail(run)] == [1, 0]
    (mail,) = mailoutbox
    assert (mail.to, mail.subject) == (["caller@example.com"], "Your calls for the week of 2 Mar")
    assert "8 calls this week, worth $96k a year" in mail.body
    assert "Firm A001" in mail.body and "Firm A005" not in mail.body


def test_a_failed_send_is_tried_again(configured, run):
    with patch("scoring.services.mail.send_mail", side_effect=SMTPServerDisconnected):
        assert send_monday_mail(run) == 0
    assert send_monday_mail(run) == 1


def test_nothing_is_sent_without_a_mail_server(run):
    assert send_monday_mail(run) == 0


def test_a_replayed_past_week_is_not_mailed(configured, team):
    assert send_monday_mail(release_list(weeks_ago=1)) == 0
