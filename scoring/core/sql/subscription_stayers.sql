-- Accounts still paying, without notice on all they hold, at 00:00 on $day.
SELECT account_id FROM holdings WHERE day = $day AND under_notice < subscriptions
