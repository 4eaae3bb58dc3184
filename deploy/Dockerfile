# From the project's top folder: docker build -f deploy/Dockerfile -t litwatch .

FROM python:3.12-slim-bookworm AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/litwatch && /opt/litwatch/bin/pip install --no-cache-dir .

FROM python:3.12-slim-bookworm
RUN groupadd --gid 10001 litwatch \
    && useradd --no-log-init --uid 10001 --gid litwatch --home-dir /data --shell /usr/sbin/nologin litwatch \
    && install -d -m 700 -o litwatch -g litwatch /data
COPY --from=build /opt/litwatch /opt/litwatch
ENV PATH=/opt/litwatch/bin:$PATH LITWATCH_HOME=/data PYTHONUNBUFFERED=1
# A number, so that an orchestrator can tell that it is not root.
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8420
HEALTHCHECK --interval=1m --timeout=10s --start-period=1m \
    CMD ["python", "-c", "import httpx; httpx.get('http://127.0.0.1:8420/healthz', trust_env=False).raise_for_status()"]
ENTRYPOINT ["litwatch"]
# Beyond loopback litwatch starts only with LITWATCH_WEB_PASSWORD set.
CMD ["run", "--host", "0.0.0.0", "--port", "8420"]
