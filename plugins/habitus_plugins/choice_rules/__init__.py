"""Choice rules: they turn values into weights."""
