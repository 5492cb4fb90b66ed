"""Comparing across experiments and testbeds, a case's history, and the regression gate."""
