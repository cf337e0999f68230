"""Formal probing checks: exact verdicts on gadgets, and proofs by composition."""
