"""What the commands need beyond `tickler_client`: finding the server, short ids and files. Nothing here prints."""
