"""What every layer shares: errors, array input, results, threads and limits."""
