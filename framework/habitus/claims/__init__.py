"""What an experiment is said to show, and how that is judged."""
