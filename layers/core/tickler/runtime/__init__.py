"""What a function needs of its process: settings, logs and metrics, and a quick start."""
