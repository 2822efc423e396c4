SELECT DISTINCT cell, region, segment FROM feed_accounts
