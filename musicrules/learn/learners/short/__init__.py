"""A few short rules for each class, chosen so that their votes predict well."""
