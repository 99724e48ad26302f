class LaunchError(Exception):
    """A show cannot start. The message is for the user, and `status` is the one to exit with."""

    def __init__(self, message: str, status: int = 1) -> None:
        super().__init__(message)
        self.status = status
