"""Decapsulation on the simulated cores."""
