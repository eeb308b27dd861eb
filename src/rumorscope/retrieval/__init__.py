"""Lexical and dense indexes over a list of texts."""
