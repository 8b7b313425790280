"""The third stage of the reader: the roles of the columns give the runs."""
