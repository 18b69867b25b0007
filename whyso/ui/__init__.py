"""The command line, the chat page and the MCP server. They display, and decide nothing."""
