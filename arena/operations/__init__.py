"""What an operator touches: the environment, the broker, backups and the package that the site offers."""
