# Files that release 0.2 slimmed, as slimmed/build shows, and its verdicts on them with driver 580.
# The PTX that is left runs on each of these GPUs, so a `fails` comes from the slim record alone.
# In the library and the wheel, the A10 and the RTX 5090 depend on different lines of that record.
# `again` is the file after one more `slim`.
- file: 0.2/slimmed/kernel.fatbin
  slimmed_with: --gpu A100,H100 --driver 580
  targets: compute_75 sm_80 sm_90
  verdicts: {T4: fails, A100: native, A10: fails, H100: native, B200: jit, RTX 5090: fails}
  again:
    slimmed_with: --gpu H100 --driver 580
    targets: compute_75 sm_90
    verdicts: {T4: fails, A100: fails, A10: fails, H100: native, B200: jit, RTX 5090: fails}
- file: 0.2/slimmed/libkernels.so
  slimmed_with: --gpu A100,H100 --driver 580
  targets: compute_75 sm_80 sm_90
  verdicts: {T4: fails, A100: native, A10: fails, H100: native, B200: jit, RTX 5090: fails}
  again:
    slimmed_with: --gpu H100 --driver 580
    targets: compute_75 sm_90
    verdicts: {T4: fails, A100: fails, A10: fails, H100: native, B200: jit, RTX 5090: fails}
- file: 0.2/slimmed/demo-1.0-py3-none-linux_x86_64.whl
  slimmed_with: --gpu A100,H100 --driver 580
  targets: compute_75 sm_80 sm_90
  verdicts: {T4: fails, A100: native, A10: fails, H100: native, B200: jit, RTX 5090: fails}
  again:
    slimmed_with: --gpu H100 --driver 580
    targets: compute_75 sm_90
    verdicts: {T4: fails, A100: fails, A10: fails, H100: native, B200: jit, RTX 5090: fails}
