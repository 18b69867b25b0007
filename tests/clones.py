"""Real git repositories."""

import os
import subprocess

from helpers import saved


class Repo:
    def __init__(self, path):
        self.path = path
        path.mkdir()
        self.git("init", "-b", "main")

    def git(self, *arguments, **environment):
        person = ["-c", "user.name=dev", "-c", "user.email=dev@example.invalid"]
        alone = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull} | environment
        command = ["git", *person, *arguments]
        return subprocess.check_output(command, cwd=self.path, env=alone, text=True).strip()

    def commit(self, message, files, landed=None):
        for name, text in files.items():
            saved(self.path / name, text)
        self.git("add", "--all")
        self.git("commit", "-m", message, **{"GIT_COMMITTER_DATE": landed} if landed else {})
        return self.git("rev-parse", "HEAD")
