"""The owner of the managers, the frame loop and hot reload."""
