"""The report, its charts, and tables for a paper."""
