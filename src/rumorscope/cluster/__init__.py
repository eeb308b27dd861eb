"""The per-post stages on a Ray cluster."""
