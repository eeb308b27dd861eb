"""Measuring results against known answers."""
