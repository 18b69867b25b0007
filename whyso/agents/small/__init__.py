"""The agents for a small chat model that whyso runs itself. Each task is one closed sentence."""
