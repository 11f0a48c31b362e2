"""Paired chats: handling their stored updates, and sending the replies."""
