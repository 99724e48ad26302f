"""Python's side of the replay library: loading it, the driver's abilities, pixels, and questions about shaders."""
