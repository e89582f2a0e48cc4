"""Owns the warehouse file: its connections, tables, views and SQL functions."""
