"""Real schedulers on loopback, each started in a temporary folder and stopped again."""
