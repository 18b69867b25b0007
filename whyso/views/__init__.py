"""The commands that tell a decision: show, adr, blame, history and review."""
