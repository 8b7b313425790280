"""What `beam paper` runs on a table, and the short text that it makes of the results."""
