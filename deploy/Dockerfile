# From the root of the repository: docker build -f deploy/Dockerfile -t starsieve:0.1.0 .
FROM python:3.13-slim AS build
COPY pyproject.toml README.md LICENSE /src/
COPY shared /src/shared
COPY agents /src/agents
RUN python -m venv /opt/starsieve
RUN /opt/starsieve/bin/pip install --no-cache-dir /src
# Compiles the engine's kernels now rather than at every start.
RUN echo wheat | /opt/starsieve/bin/starsieve filter --format lines --keywords wheat

FROM python:3.13-slim
RUN useradd --uid 10001 --create-home --home-dir /var/lib/starsieve starsieve
COPY --from=build /opt/starsieve /opt/starsieve
ENV PATH=/opt/starsieve/bin:$PATH
USER 10001
WORKDIR /var/lib/starsieve
EXPOSE 8600
ENTRYPOINT ["starsieve"]
CMD ["worker"]
