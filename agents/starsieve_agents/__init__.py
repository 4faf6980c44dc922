"""What runs as a process: Faust agents, state stores, HTTP, the dashboard and the command line."""
