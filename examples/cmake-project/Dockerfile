# From the top of the gpuarch source:
#   docker build -f examples/cmake-project/Dockerfile .
# The targets are those of gpuarch.yaml, unless --build-arg GPUS=T4,L4 names others.

FROM debian:12-slim AS gpuarch
RUN apt-get update \
    && apt-get install -y --no-install-recommends cmake gcc libc6-dev libyaml-dev make \
    && rm -rf /var/lib/apt/lists/*
COPY . /gpuarch
RUN cmake -S /gpuarch -B /build && cmake --build /build -j 4 \
    && cmake --install /build --prefix /out

FROM nvidia/cuda:13.0.1-devel-ubuntu24.04
RUN apt-get update \
    && apt-get install -y --no-install-recommends cmake g++ make \
    && rm -rf /var/lib/apt/lists/*
COPY --from=gpuarch /out /usr/local
COPY examples/cmake-project /app
WORKDIR /app
ARG GPUS=
RUN cmake -B build -DGPUARCH_GPUS="$GPUS" && cmake --build build
CMD ["/app/build/hello"]
