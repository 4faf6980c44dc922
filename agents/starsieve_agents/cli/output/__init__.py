"""What commands print: results on standard output, progress and problems on standard error."""
