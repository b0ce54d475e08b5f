"""What people touch, and what keeps their runs going."""
