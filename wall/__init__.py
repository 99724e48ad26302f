"""From a wall file to geometry."""
