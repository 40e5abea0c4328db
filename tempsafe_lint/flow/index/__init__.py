"""What is known of a module's definitions and classes without running them."""
