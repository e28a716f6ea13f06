"""The command line: arguments, progress and results. Commands import what they need when they run."""
