"""Built-in agents. The sandbox is given this folder alone, so its imports are relative or standard."""
