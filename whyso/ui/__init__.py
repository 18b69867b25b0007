"""The command line, the chat page and the renderers. They display, and decide nothing."""
