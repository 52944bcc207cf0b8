"""The views are thin. They call the functions that the API calls too."""
