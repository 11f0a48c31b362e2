"""The client for users' MCP servers. Importing `client` takes a second, so it is imported only where it is used."""
