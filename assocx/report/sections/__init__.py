"""The sections of the report, one a module. Each has a `write(section, analyses)`."""
