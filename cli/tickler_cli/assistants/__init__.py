"""What runs on the user's machine for an assistant: the stdio MCP server, and the worker with its agent."""
