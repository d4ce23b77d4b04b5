"""Tables, migrations and all SQL. Only `sqlite.py` knows which database this is."""
