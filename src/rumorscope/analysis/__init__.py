"""The one pipeline, from tables to results."""
