"""What a running process tells its operator: metrics and logs."""
