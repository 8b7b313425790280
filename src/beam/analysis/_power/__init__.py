"""Find the smallest difference that the benchmark can detect, and the size for another."""
