"""The pages: thin views on the functions that the API calls too."""
