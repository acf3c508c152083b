"""The scorecard: architectures against phenomena."""
