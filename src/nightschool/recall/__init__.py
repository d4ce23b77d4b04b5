"""Reading: search, context and the profile, over indexes that follow the database."""
