"""Synthesis, and the circuit model that the checks and simulations read."""
