"""The five claims that make an incident valid. Each function returns one, passed or failed."""
