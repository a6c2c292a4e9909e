"""The editor: a local server, and in `static` the page that it serves.

The page sends all of its sketch with each request, and names the pixels that it was drawn on. So
the server keeps nothing but caches, and what it says of saved work it reads from the disk.
"""
