"""Setting up a lab's own study, from a conditions table or a folder of images."""
