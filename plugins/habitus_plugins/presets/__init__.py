"""Published models, as compositions of plugins with their papers' parameters."""
