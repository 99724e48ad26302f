"""Stream format, delta, codecs, sealing and reliable delivery."""
