"""Tables in and out: CSV, TSV, Parquet, xlsx and ARFF."""

TABLE_SUFFIXES = (".csv", ".tsv", ".parquet", ".xlsx", ".arff")
EMPTY_SIGNS = ("NA", "N/A", "n/a", "#N/A", "NaN", "nan", "<NA>")
"""What R, pandas and spreadsheets write for an empty cell."""
