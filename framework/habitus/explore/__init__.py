"""The live page: `habitus explore`."""
