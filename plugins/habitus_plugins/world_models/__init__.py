"""World models: what a subject knows of its task."""
