"""Read what users write: YAML documents, text files and tables."""
