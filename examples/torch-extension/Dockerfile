# From the top of the gpuarch source:
#   docker build -f examples/torch-extension/Dockerfile .
# The targets are those of gpuarch.yaml, unless --build-arg GPUS=T4,L4 names others.

FROM debian:12-slim AS gpuarch
RUN apt-get update \
    && apt-get install -y --no-install-recommends cmake gcc libc6-dev libyaml-dev make python3-pip \
    && rm -rf /var/lib/apt/lists/*
COPY . /gpuarch
RUN pip wheel --no-cache-dir --wheel-dir /wheels /gpuarch

FROM nvidia/cuda:13.0.1-devel-ubuntu24.04
RUN apt-get update \
    && apt-get install -y --no-install-recommends g++ python3-dev python3-venv \
    && rm -rf /var/lib/apt/lists/*
COPY --from=gpuarch /wheels /wheels
WORKDIR /app
COPY examples/torch-extension/gpuarch.yaml .
ARG GPUS=
ENV PATH=/venv/bin:$PATH
# The layer shrinks only if slim runs in the step that installs.
RUN python3 -m venv /venv \
    && pip install --no-cache-dir torch==2.11.0 wheel==0.45.1 /wheels/*.whl \
    && gpuarch slim ${GPUS:+--gpu="$GPUS"} --ptx none /venv
COPY examples/torch-extension .
RUN gpuarch exec ${GPUS:+--gpu="$GPUS"} -- pip wheel --no-build-isolation --no-deps -w dist . \
    && gpuarch check ${GPUS:+--gpu="$GPUS"} dist \
    && pip install --no-cache-dir ./dist/*.whl
CMD ["python", "-c", "import torch, arch_demo; print(arch_demo.architecture())"]
