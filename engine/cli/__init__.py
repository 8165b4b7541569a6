"""The `emberframe` command."""
