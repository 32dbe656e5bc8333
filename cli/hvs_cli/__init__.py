"""The hvs command. Modules here import the library inside functions, so --help is instant."""
