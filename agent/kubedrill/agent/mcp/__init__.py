"""An agent that is an MCP client. It runs elsewhere, and its tools run in the sandbox."""
