"""A small UI kit."""
