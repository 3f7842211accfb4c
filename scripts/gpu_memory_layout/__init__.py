"""Reads what the engine wrote, and turns it into tables and charts."""
