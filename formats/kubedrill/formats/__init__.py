"""Models of everything kubedrill reads or stores. Nothing here talks to a cluster or runs a process."""
