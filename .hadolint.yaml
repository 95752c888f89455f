# Debian removes old package versions, so pinning them would break the examples.
ignored: [DL3008]
