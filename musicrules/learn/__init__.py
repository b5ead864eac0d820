"""Rule learners for any table."""
