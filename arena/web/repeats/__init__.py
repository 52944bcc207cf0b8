"""A page's form is done once, however often a double click or a reload sends it.

Every form carries a random `once` field. The first request that holds it claims a row. A request with the
very same content waits for the first, and is sent where the first led. One without the field, as from a
script or to the API, is never held back.
"""

FIELD = "once"
