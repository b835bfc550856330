"""Tables in and out: CSV, Excel, JSON, Parquet and frames."""
