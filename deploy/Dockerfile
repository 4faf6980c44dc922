# From the root of the repository: docker build -f deploy/Dockerfile -t starsieve:0.1.0 .
FROM python:3.13-slim AS build
COPY pyproject.toml README.md LICENSE /src/
COPY shared /src/shared
COPY agents /src/agents
RUN python -m venv /opt/starsieve
RUN /opt/starsieve/bin/pip install --no-cache-dir /src

FROM python:3.13-slim
RUN useradd --uid 10001 --create-home --home-dir /var/lib/starsieve starsieve
COPY --from=build /opt/starsieve /opt/starsieve
RUN install -d -o starsieve /var/cache/starsieve
ENV PATH=/opt/starsieve/bin:$PATH NUMBA_CACHE_DIR=/var/cache/starsieve
USER 10001
WORKDIR /var/lib/starsieve
# Compiles the engine's kernels now rather than at every start.
RUN echo wheat | starsieve filter --format lines --keywords wheat
EXPOSE 8600
ENTRYPOINT ["starsieve"]
CMD ["worker"]
