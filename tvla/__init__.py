"""Leakage assessment with Welch's t-test, on captured and on simulated traces."""
