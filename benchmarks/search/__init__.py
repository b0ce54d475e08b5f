"""Rigs that run the product's own search against simulated or recorded models."""
