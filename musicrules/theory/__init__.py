"""Music theory that any pipeline can use: spelling, metre, keys, harmony and form."""
