"""Commands and their messages."""
