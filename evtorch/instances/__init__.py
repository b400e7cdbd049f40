"""Anaphors, candidates, flat features and expansion trees."""
