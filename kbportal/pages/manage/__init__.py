"""The pages for running a space: policy, people, imports, history and insights."""
