"""The LangGraph graph, its six agents, and their prompts."""
