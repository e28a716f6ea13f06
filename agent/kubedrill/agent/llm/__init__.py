"""The LLM agent: Stirrup's loop, with a model outside the sandbox and its commands inside."""

import warnings

# Stirrup imports its web tools, which are never used here, and they warn of what they lack.
warnings.filterwarnings("ignore", "SOCKS support in urllib3")
