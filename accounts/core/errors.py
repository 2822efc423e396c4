class Refused(Exception):
    """Work that cannot be done as asked. The message gives the cause and the next step."""
