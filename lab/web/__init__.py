"""The dashboard and the JSON API. Both are thin: they check who is asking, call lab.service, and show."""
