"""Chat models, local and remote, behind LangChain's interface."""
