"""A viewer for particle data that is spread over many processes."""
