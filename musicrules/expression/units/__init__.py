"""The units of an expression table: a row is a melody note, any note, a beat, a bar or a phrase."""
