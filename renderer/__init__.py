"""The daemon, replay and outputs."""
