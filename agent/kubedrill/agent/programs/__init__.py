"""Built-in agents. Each is one file that runs inside the sandbox, and so uses the standard library alone."""
