"""Calls single methods of a corpus for the lab's checks: the requests `invent` and `call`."""
