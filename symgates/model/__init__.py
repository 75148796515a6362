"""What a gate is: its variables, local tables and combination function."""
