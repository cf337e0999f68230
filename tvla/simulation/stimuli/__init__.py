"""The protocols that drive a design: one `Stimulus` for each kind of leakage test."""
