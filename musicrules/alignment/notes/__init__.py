"""The second stage: which played note is which written one."""
