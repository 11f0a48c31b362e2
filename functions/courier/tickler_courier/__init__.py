"""The function that sends signals to channels, and answers what people say in paired chats."""
