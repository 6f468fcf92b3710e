"""What people do to see and improve the resolver's answers."""
