"""What the renderer keeps on the device: its copies of models and images, and its effects."""
