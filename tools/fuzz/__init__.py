"""Coverage-guided fuzzing of each parser that we wrote."""
