"""What people can do on the site. Pages, the API and commands all call these functions."""
