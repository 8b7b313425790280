"""Find out whether the winner survives other reasonable choices of analysis."""
