"""Values drawn as Block Kit. Nothing here calls Slack or writes to the database."""
