"""The OAuth 2.1 authorization server for MCP. Its routes are in routes/oauth.py, and its grants in actions/access."""
