"""Reads recordings, and predicts what splitting their frames would gain."""
