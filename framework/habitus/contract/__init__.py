"""What a plugin's author sees: the base classes, their hooks and the hooks' arguments."""
