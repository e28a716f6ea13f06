"""Records what a cluster shows of one namespace, and writes it as a snapshot. Nothing is ever made up."""
