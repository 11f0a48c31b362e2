"""The OAuth 2.1 authorization server for MCP. routes/oauth.py has its routes, and actions/access/oauth_grants.py its state."""
