"""E-mail, through an SMTP server of the user's own."""

from tickler.channels.email.sending import Email

CHANNEL = Email()
