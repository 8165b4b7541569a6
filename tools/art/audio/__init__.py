"""Sound effects and music. Each is a function that is named as its file is, and returns the samples."""
