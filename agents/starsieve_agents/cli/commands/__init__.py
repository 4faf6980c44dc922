"""One module for each command. It defines `command`, a click command or group.

Modules import heavy things inside the command, so that `--help` is quick.
"""
