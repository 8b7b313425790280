"""The first stage of the reader: each format gives a `Sheet`."""
