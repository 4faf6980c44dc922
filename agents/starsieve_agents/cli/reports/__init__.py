"""What `cluster` and `evaluate` show: tables, files and self-contained HTML pages."""
