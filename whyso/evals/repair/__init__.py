"""Does a thread's mined rationale help a model to repair a function?"""
