"""Where decisions go: webhooks, chat, e-mail and digests, and their forms as CSV and Atom."""
