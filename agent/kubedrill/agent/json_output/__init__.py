"""Readers of the JSON that coding agents print: one module for each agent."""
