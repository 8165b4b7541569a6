"""What every layer needs: errors, limits, lifetimes, text decoding and safe file access."""
