"""The shim and the launcher."""
