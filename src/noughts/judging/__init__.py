"""Proofs, exact odds and simulated games."""
