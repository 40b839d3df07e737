owner
tasks 12
