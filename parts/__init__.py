"""Many processes draw one picture."""
