"""Tables in and out: CSV, TSV, Parquet, xlsx and ARFF."""

TABLE_SUFFIXES = (".csv", ".tsv", ".parquet", ".xlsx", ".arff")
