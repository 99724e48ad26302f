"""Generates the C encoder and decoder from the Khronos registry, at build time."""
