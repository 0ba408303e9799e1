"""The app: screens in the browser over the Python API. It holds no logic of its own."""
