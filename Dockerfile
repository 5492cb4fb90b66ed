# One image for the API, the tasks and the measuring pods. It builds on amd64 and arm64.
ARG BASE=docker.io/library/debian:12-slim
ARG MICROMAMBA=docker.io/mambaorg/micromamba:2

FROM ${MICROMAMBA} AS micromamba

FROM ${BASE} AS python
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates python3 \
    && rm -rf /var/lib/apt/lists/*

FROM python AS build
RUN apt-get update && apt-get install -y --no-install-recommends build-essential cmake python3-venv
COPY --from=micromamba /bin/micromamba /usr/local/bin/
WORKDIR /src
ARG TARGETARCH
ENV PQLAB_CACHE=/cache/$TARGETARCH CARGO_HOME=/cache/cargo GOPATH=/cache/go GOCACHE=/cache/go-build

# The dependencies first, as a layer that a change to pqlab leaves alone.
COPY pyproject.toml constraints.txt ./
RUN python3 -m venv /opt/pqlab \
    && python3 -c 'import tomllib; print(*tomllib.load(open("pyproject.toml", "rb"))["project"]["dependencies"], sep="\n")' >requirements.txt \
    && /opt/pqlab/bin/pip install --quiet --no-cache-dir -c constraints.txt -r requirements.txt

COPY . .
RUN --mount=type=cache,target=/cache \
    tools/install-compilers.sh && /opt/pqlab/bin/pip wheel --quiet --no-deps --wheel-dir /wheel .
# The doctor fails the build if a runner was left out.
RUN /opt/pqlab/bin/pip install --quiet --no-deps /wheel/*.whl && /opt/pqlab/bin/pqlab doctor

FROM python
COPY --from=build /opt/pqlab /opt/pqlab
RUN useradd --uid 10001 --create-home pqlab
USER 10001
ENV PATH=/opt/pqlab/bin:/usr/local/bin:/usr/bin:/bin PQLAB_LOG_FORMAT=json
EXPOSE 8000
ENTRYPOINT ["pqlab"]
CMD ["serve", "--host", "0.0.0.0"]
