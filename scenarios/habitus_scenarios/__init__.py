"""The scenarios that come with Habitus, one YAML file each."""
