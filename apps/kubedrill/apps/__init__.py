"""What gets broken: the `Application` protocol, the built-in shop, and a team's own application."""
