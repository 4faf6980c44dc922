# From the root of the repository: docker build -f deploy/Dockerfile -t starsieve:0.2.0 .
FROM python:3.13-slim AS build
COPY pyproject.toml constraints.txt README.md LICENSE /src/
COPY shared /src/shared
COPY agents /src/agents
RUN python -m venv /opt/starsieve
RUN /opt/starsieve/bin/pip install --no-cache-dir --constraint /src/constraints.txt "/src[schemas]"
COPY deploy/start.sh /opt/starsieve/

FROM python:3.13-slim
RUN useradd --uid 10001 --create-home --home-dir /var/lib/starsieve starsieve
COPY --from=build /opt/starsieve /opt/starsieve
ENV PATH=/opt/starsieve/bin:$PATH NUMBA_CACHE_DIR=/tmp/kernels
# Compiles the engine's kernels now rather than at every start.
RUN NUMBA_CACHE_DIR=/opt/starsieve/kernels python -c "from starsieve.filtering.engine import warm_up; warm_up()"
RUN chmod -R a+rX /opt/starsieve/kernels
USER 10001
WORKDIR /var/lib/starsieve
EXPOSE 8600
ENTRYPOINT ["sh", "/opt/starsieve/start.sh"]
CMD ["worker"]
