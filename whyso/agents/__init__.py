"""The LangGraph graph, its six agents, their prompts and the chat models."""
