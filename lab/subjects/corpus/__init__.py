"""Reading a user's jars, folders and files into a form that can be stored."""
