"""The batch tasks, which are in an image of their own: `python -m retail.batch TASK [ARGUMENT]`."""
