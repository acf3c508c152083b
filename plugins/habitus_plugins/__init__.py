"""The plugins that come with Habitus. They use only the public names of `habitus`."""
