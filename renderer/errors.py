class RendererError(Exception):
    """The node cannot go on with the show. The message is for the user."""
