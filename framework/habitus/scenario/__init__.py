"""Read scenarios, and check everything in them before anything runs."""
