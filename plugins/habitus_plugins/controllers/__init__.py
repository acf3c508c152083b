"""Controllers: the roots of architectures."""
