"""The user's own services: skills, connections, and the gate that calls to them pass."""
