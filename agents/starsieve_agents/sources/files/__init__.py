"""The one reader of users' files, folders, standard input and feeds."""
