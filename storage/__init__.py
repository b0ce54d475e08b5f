"""Tables, migrations, and every query and commit."""
