"""One function for each thing that a user can ask for. The commands and `kubedrill.api` both call these.

They print nothing. Progress goes to a `Reporter`, and what came of the work is returned.
"""
