"""From a file as somebody saved it to typed rows."""
