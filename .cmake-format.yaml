# For cmake-lint.
format:
  line_width: 100
lint:
  # C0112 cannot read bracket comments, and E1126 does not know file(ARCHIVE_EXTRACT).
  disabled_codes: [C0112, E1126]
  private_var_pattern: "[a-z][a-z0-9_]+|_GPUARCH_[A-Z_]+"
  local_var_pattern: "[a-z][a-z0-9_]+|GPUARCH_.*"
