-- When each source first held a text. Before that, its tone is unknown rather than neutral.
SELECT
    (SELECT min(created_at) FROM tickets WHERE text <> '') AS first_ticket_at,
    (SELECT min(written_at) FROM notes WHERE text <> '') AS first_note_at
