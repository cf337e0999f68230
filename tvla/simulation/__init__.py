"""Gate-level power simulation: a bit-sliced simulator, its stimuli, and leakage campaigns."""
