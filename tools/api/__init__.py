"""Writes the API's reference from the source. A test compares the two, so no change to a public name goes unseen."""
