"""The version of the package and of the formats that users store."""

VERSION = "0.3.0"
FORMAT_VERSION = 1  # of beam.yaml and of metric cards
RESULT_VERSION = 2  # of stored results
